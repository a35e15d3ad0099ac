//! The shaders against the same stretch and colour map worked out on the CPU.

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use egui::{PaintCallbackInfo, Rect, Ui, pos2};
use egui_kittest::Harness;
use image::RgbaImage;
use ndarray::Array2;
use outcrop::geo::{Pixel, PixelRect};
use outcrop::raster::{ColourMap, Labels, PyramidTile, Stretch};
use outcrop::render::*;

const SCREEN: [u32; 2] = [240, 160];
const SCENE: PixelRect = PixelRect::of_size(1300, 700);

/// Magnified, one to one across tile edges, and at a coarser level of the pyramid.
const VIEWS: [([f64; 2], f64); 3] =
    [([490.0, 500.0], 4.0), ([900.0, 440.0], 1.0), ([200.0, 40.0], 0.25)];

struct Drawing<F>(Gpu, F);
struct Draws(Vec<Draw>);

impl<F: FnMut(&Gpu) -> Vec<Draw>> eframe::App for Drawing<F> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let screen = Rect::from_min_max(pos2(0.0, 0.0), pos2(SCREEN[0] as f32, SCREEN[1] as f32));
        let painter = ui.ctx().layer_painter(egui::LayerId::background());
        painter.rect_filled(screen.expand(2.0), 0, egui::Color32::BLACK);
        painter.add(Callback::new_paint_callback(screen, Draws(self.1(&self.0))));
    }
}

impl CallbackTrait for Draws {
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        self.0.iter().for_each(|draw| draw.record(pass));
    }
}

fn render(draws: impl FnMut(&Gpu) -> Vec<Draw> + 'static) -> RgbaImage {
    let builder = Harness::builder().with_size(SCREEN.map(|side| side as f32)).wgpu();
    let mut harness = builder.build_eframe(|context| {
        let wgpu = context.wgpu_render_state.as_ref().unwrap();
        Drawing(Gpu::new(&wgpu.device, &wgpu.queue, wgpu.target_format), draws)
    });
    harness.render().unwrap()
}

fn render_image(
    view: View,
    values: impl Fn(Pixel) -> Option<[f32; 3]> + 'static,
    style: ImageStyle,
) -> RgbaImage {
    let mut layer = ImageLayer::new(SCENE);
    render(move |gpu| {
        for tile in layer.missing(&view).collect::<Vec<PyramidTile>>() {
            let (window, step) = (tile.window(SCENE), tile.step());
            let texels = Array2::from_shape_fn(window.shape_at(step), |(row, col)| {
                let pixel =
                    Pixel::new(window.col + col as u32 * step, window.row + row as u32 * step);
                values(pixel).map_or([0.0; 4], |[red, green, blue]| [red, green, blue, 1.0])
            });
            layer.insert(gpu, tile, texels.view());
        }
        layer.draws(gpu, &view, style)
    })
}

fn view((origin, scale): ([f64; 2], f64)) -> View {
    View { origin, scale: [scale; 2], size_px: SCREEN.map(f64::from) }
}

/// `expected` gives the colour of a pixel of the scene.
#[track_caller]
fn assert_shows(
    picture: &RgbaImage,
    view: View,
    tolerance: f32,
    expected: impl Fn(Pixel) -> [f32; 3],
) {
    for (x, y, found) in picture.enumerate_pixels() {
        let [col, row] = [(0, x), (1, y)]
            .map(|(axis, at)| (view.origin[axis] + f64::from(at) / view.scale[axis]) as u32);
        let expected = expected(Pixel::new(col, row));
        let is_near = (0..3)
            .all(|channel| (f32::from(found[channel]) - expected[channel]).abs() <= tolerance);
        assert!(is_near, "{found:?} for {expected:?} at {x},{y} of {view:?}");
    }
}

#[test]
fn false_colour_is_the_stretch_and_gamma_of_the_raw_values() {
    let values = |Pixel { col, row }| {
        let is_fill = (col / 8 + row / 8) % 11 == 0;
        (!is_fill).then(|| {
            [(col % 97) as f32 * 100.0, (row % 61) as f32 / 1e3, ((col + row) % 41) as f32 - 20.0]
        })
    };
    let stretches =
        [(500.0, 9000.0), (0.01, 0.05), (-15.0, 15.0)].map(|(low, high)| Stretch { low, high });
    let (gamma, opacity) = (1.8, 0.8);
    for view in VIEWS.map(view) {
        let picture = render_image(
            view,
            values,
            ImageStyle { shading: Shading::FalseColour { stretches, gamma }, opacity },
        );
        assert_shows(&picture, view, 1.0, |pixel| {
            std::array::from_fn(|channel| {
                let Stretch { low, high } = stretches[channel];
                let share =
                    values(pixel).map_or(0.0, |values| (values[channel] - low) / (high - low));
                255.0 * opacity * share.clamp(0.0, 1.0).powf(1.0 / gamma)
            })
        });
    }
}

#[test]
fn a_band_depth_is_shown_through_its_colour_map() {
    let values = |Pixel { col, row }| {
        [0.3 + (row % 50) as f32 / 500.0, 0.2 + (col % 90) as f32 / 600.0, 0.4]
    };
    let (stretch, colours) = (Stretch { low: 0.0, high: 0.5 }, ColourMap::Cividis);
    let view = view(VIEWS[0]);
    let shading = Shading::Ratio {
        ratio: outcrop::raster::Ratio::depth([2100.0, 2200.0, 2500.0]),
        stretch,
        colours,
    };
    let picture =
        render_image(view, move |pixel| Some(values(pixel)), ImageStyle { shading, opacity: 1.0 });
    // The shader blends 32 stops of the colour map.
    assert_shows(&picture, view, 4.0, |pixel| {
        let [left, centre, right] = values(pixel);
        colours.colour((1.0 - centre / (0.75 * left + 0.25 * right)) / 0.5).map(f32::from)
    });
}

#[test]
fn a_heatmap_is_the_colour_map_of_each_regions_value_after_any_painting() {
    let label = |Pixel { col, row }| ((col / 12 * 31 + row / 12 * 7) % 700) as u16;
    let share = |label: u16| f32::from(label % 256) / 255.0;
    let painted = Labels::from_array(
        Array2::from_shape_fn(SCENE.shape_at(1), |(row, col)| {
            label(Pixel::new(col as u32, row as u32))
        })
        .view(),
    );
    let fill =
        Fill::Heatmap((1..700).map(|label| (label, share(label))).collect(), ColourMap::Magma);
    let style = LabelStyle { fill, opacity: 1.0, ..LabelStyle::default() };
    for view in VIEWS.map(view) {
        let (painted, style) = (painted.clone(), style.clone());
        let picture = render(move |gpu| {
            let mut layer = LabelLayer::new(gpu, SCENE);
            layer.draw(gpu, &view, &Labels::new(SCENE.width, SCENE.height), &style);
            layer.draw(gpu, &view, &painted, &style).into_iter().collect()
        });
        assert_shows(&picture, view, 1.0, |pixel| match label(pixel) {
            0 => [0.0; 3],
            label => {
                colorous::MAGMA.eval_continuous(share(label).into()).into_array().map(f32::from)
            }
        });
    }
}
