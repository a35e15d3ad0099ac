// Draws a label raster through a table: as colours or as a heatmap, with outlines.

struct Style {
    outline: vec4f,
    highlight: vec4f,
    highlighted: u32,
    is_heatmap: u32,
    // In screen pixels; 0 fills solid.
    hatch_period: f32,
    line_width: f32,
    opacity: f32,
}

const TABLE_WIDTH = 256u;

@group(0) @binding(1) var<uniform> style: Style;
// Wraps around, so that panning replaces only the tiles that left the view.
@group(0) @binding(2) var labels: texture_2d<u32>;
// The first row is the colour map. Then comes each label's colour, or its share of the colour map
// in red, with its opacity.
@group(0) @binding(3) var table: texture_2d<f32>;

fn label_at(texel: vec2f) -> u32 {
    let inside = clamp(texel, quad.texels.xy, quad.texels.zw - 0.001);
    return textureLoad(labels, vec2u(inside) % textureDimensions(labels), 0).r;
}

fn labels_around(texel: vec2f, reach: vec2f) -> vec4u {
    let across = vec2f(reach.x, 0.0);
    let down = vec2f(0.0, reach.y);
    return vec4u(label_at(texel + across), label_at(texel + down), label_at(texel - across), label_at(texel - down));
}

fn fill(label: u32) -> vec4f {
    let cell = vec2u(label % TABLE_WIDTH, label / TABLE_WIDTH + 1u);
    if cell.y >= textureDimensions(table).y {
        return vec4f(0.0);
    }
    let entry = textureLoad(table, cell, 0);
    if style.is_heatmap == 0u {
        return premultiplied(entry.rgb, entry.a);
    }
    let stop = u32(round(saturate(entry.r) * f32(TABLE_WIDTH - 1u)));
    return premultiplied(textureLoad(table, vec2u(stop, 0u), 0).rgb, entry.a);
}

fn over(top: vec4f, bottom: vec4f) -> vec4f {
    return top + bottom * (1.0 - top.a);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    let line = fwidth(in.texel) * style.line_width;
    let label = label_at(in.texel);
    var colour = fill(label) * style.opacity;
    if style.hatch_period > 0.0 && fract((in.position.x + in.position.y) / style.hatch_period) > 0.35 {
        colour *= 0.3;
    }
    // Looking one way only keeps the line between two labels one pixel wide.
    if any(labels_around(in.texel, line).xy != vec2u(label)) {
        colour = over(style.outline, colour);
    }
    if label != 0u && label == style.highlighted && any(labels_around(in.texel, 2.0 * line) != vec4u(label)) {
        colour = over(style.highlight, colour);
    }
    return colour;
}
