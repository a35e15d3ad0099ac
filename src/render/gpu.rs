use bytemuck::Pod;
use ndarray::ArrayView2;
use wgpu::util::DeviceExt;

use super::view::Quad;

macro_rules! shader {
    ($file:literal) => {
        concat!(
            include_str!("../../shaders/quad.wgsl"),
            include_str!(concat!("../../shaders/", $file))
        )
    };
}

/// A device with the map's pipelines.
#[derive(Clone, Debug)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub(super) image: Pipeline,
    pub(super) labels: Pipeline,
}

#[derive(Clone, Debug)]
pub(super) struct Pipeline {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
}

/// One rectangle of one layer, ready to be drawn.
#[derive(Debug)]
pub struct Draw {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
}

impl Draw {
    /// Draws into a pass whose viewport is that of the [`View`](super::View).
    pub fn record(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..4, 0..1);
    }
}

impl Gpu {
    /// Compiles the shaders for a target of this format.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, target: wgpu::TextureFormat) -> Self {
        // Not every device can filter 32-bit floats, so the shaders blend samples themselves.
        let floats = wgpu::TextureSampleType::Float { filterable: false };
        let labels = [wgpu::TextureSampleType::Uint, floats];
        Self {
            device: device.clone(),
            queue: queue.clone(),
            image: Pipeline::new(device, target, shader!("image.wgsl"), &[floats]),
            labels: Pipeline::new(device, target, shader!("labels.wgsl"), &labels),
        }
    }

    pub(super) fn max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub(super) fn texture(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        texture.create_view(&wgpu::TextureViewDescriptor::default())
    }

    pub(super) fn float_texture(&self, texels: ArrayView2<'_, [f32; 4]>) -> wgpu::TextureView {
        let size = [texels.ncols() as u32, texels.nrows() as u32];
        let texture = self.texture(size, wgpu::TextureFormat::Rgba32Float);
        self.upload(&texture, [0, 0], texels);
        texture
    }

    pub(super) fn upload<T: Pod>(
        &self,
        to: &wgpu::TextureView,
        [x, y]: [u32; 2],
        texels: ArrayView2<'_, T>,
    ) {
        let (width, height) = (texels.ncols() as u32, texels.nrows() as u32);
        let texels = texels.as_standard_layout();
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..to.texture().as_image_copy()
            },
            bytemuck::cast_slice(texels.as_slice().expect("a standard layout is contiguous")),
            wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(width * size_of::<T>() as u32),
                ..Default::default()
            },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }

    pub(super) fn uniform(&self, value: &impl Pod) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::bytes_of(value),
            usage: wgpu::BufferUsages::UNIFORM,
        })
    }

    pub(super) fn draw(
        &self,
        pipeline: &Pipeline,
        quad: Quad,
        style: &wgpu::Buffer,
        textures: &[&wgpu::TextureView],
    ) -> Draw {
        let quad = self.uniform(&quad);
        let uniforms = [quad.as_entire_binding(), style.as_entire_binding()];
        let textures = textures.iter().map(|texture| wgpu::BindingResource::TextureView(texture));
        let entries: Vec<_> = (uniforms.into_iter().chain(textures).zip(0..))
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let bindings =
            wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
        Draw {
            pipeline: pipeline.pipeline.clone(),
            bindings: self.device.create_bind_group(&bindings),
        }
    }
}

impl Pipeline {
    /// Every shader binds a quad, a style and then its textures.
    fn new(
        device: &wgpu::Device,
        target: wgpu::TextureFormat,
        source: &str,
        textures: &[wgpu::TextureSampleType],
    ) -> Self {
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = |&sample_type| wgpu::BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entries: Vec<_> = ([uniform; 2]
            .into_iter()
            .chain(textures.iter().map(texture))
            .zip(0..))
        .map(|(ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layout)],
                ..Default::default()
            })),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                buffers: &[],
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                targets: &[Some(wgpu::ColorTargetState {
                    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    ..target.into()
                })],
                compilation_options: Default::default(),
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { pipeline, layout }
    }
}
