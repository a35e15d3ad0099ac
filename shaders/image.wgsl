// Draws raw values as false colour, a ratio through a colour map, shaded relief, a mask or isolines.

const STOPS = 32u;

struct Style {
    low: vec3f,
    gamma: f32,
    high: vec3f,
    opacity: f32,
    // Towards the light, with x to the right and y down. Zero unless it is relief.
    sun: vec3f,
    // Between isolines. Zero unless it draws them.
    interval: f32,
    // Weights of the three values. Zero unless it is a ratio.
    numerator: vec3f,
    denominator: vec3f,
    // Clear unless it is a mask.
    mask: vec4f,
    line: vec4f,
    // Covers fill, and values above the limit.
    shade: vec4f,
    bold_every: f32,
    limit: f32,
    stops: array<vec4f, STOPS>,
}

@group(0) @binding(1) var<uniform> style: Style;
// Three values and whether they are data. Fill is all zeros, as NaN is not portable.
@group(0) @binding(2) var values: texture_2d<f32>;

fn shade_ratio(value: vec4f) -> vec4f {
    let below = dot(style.denominator, value.rgb);
    if below == 0.0 {
        return vec4f(0.0);
    }
    let ratio = dot(style.numerator, value.rgb) / below;
    let along = saturate((ratio - style.low.x) / (style.high.x - style.low.x)) * f32(STOPS - 1u);
    let stop = min(u32(along), STOPS - 2u);
    return premultiplied(mix(style.stops[stop].rgb, style.stops[stop + 1u].rgb, along - f32(stop)), value.a);
}

fn value_at(texel: vec2i) -> vec4f {
    let last = vec2i(textureDimensions(values)) - 1;
    return textureLoad(values, clamp(texel, vec2i(0), last), 0);
}

fn shade(texel: vec2i) -> vec4f {
    let value = value_at(texel);
    if style.mask.a > 0.0 {
        return style.mask * saturate(value.r);
    }
    if style.sun.z > 0.0 {
        let normal = normalize(vec3f(-value.xy, 1.0));
        return premultiplied(vec3f(max(dot(normal, style.sun), 0.0)), value.a);
    }
    if any(style.denominator != vec3f(0.0)) {
        return shade_ratio(value);
    }
    // The floor is there because pow(0, x) is undefined.
    let share = clamp((value.rgb - style.low) / (style.high - style.low), vec3f(1e-12), vec3f(1.0));
    return premultiplied(pow(share, vec3f(1.0 / style.gamma)), value.a);
}

// The blend of four corners at `share`, and how fast it changes from one screen pixel to the next.
fn blended(corners: vec4f, share: vec2f, texels_a_pixel: vec2f) -> vec2f {
    let rows = mix(corners.xz, corners.yw, share.x);
    let columns = mix(corners.xy, corners.zw, share.y);
    let gradient = vec2f(columns.y - columns.x, rows.y - rows.x) * texels_a_pixel;
    return vec2f(mix(rows.x, rows.y, share.y), max(length(gradient), 1e-20));
}

fn isolines(at: vec2f, texels_a_pixel: vec2f) -> vec4f {
    // Beyond a tile's outer centres the nearest cell goes on, so that lines meet the next tile's.
    let corner = clamp(vec2i(floor(at)), vec2i(0), max(vec2i(textureDimensions(values)) - 2, vec2i(0)));
    let share = at - vec2f(corner);
    let a = value_at(corner);
    let b = value_at(corner + vec2i(1, 0));
    let c = value_at(corner + vec2i(0, 1));
    let d = value_at(corner + vec2i(1, 1));
    let is_data = vec4f(a.a, b.a, c.a, d.a);
    let stored = vec4f(a.b, b.b, c.b, d.b);
    let mean = dot(stored, is_data) / max(dot(is_data, is_data), 1.0);
    let value = blended(mix(vec4f(mean), stored, is_data), share, texels_a_pixel);
    let data = blended(is_data, share, texels_a_pixel);

    let inside = saturate((data.x - 0.5) / data.y + 0.5) * saturate((style.limit - value.x) / max(value.y, 1e-6) + 0.5);
    let level = round(value.x / style.interval);
    let is_bold = level % style.bold_every == 0.0;
    let distance_px = abs(value.x - level * style.interval) / value.y;
    // Lines fade where they crowd, and level ground at a line's very value is no line.
    let room = smoothstep(2.0, 6.0, style.interval / value.y) * f32(value.y > 1e-19);
    let ink = saturate(select(0.9, 1.35, is_bold) - distance_px) * select(0.75, 1.0, is_bold) * room;
    return mix(style.shade, style.line * ink, inside);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    // Neighbours blend over one screen pixel only: crisp when magnified, smooth when reduced.
    let at = in.texel - 0.5;
    let texels_a_pixel = fwidth(at);
    if style.interval > 0.0 {
        return isolines(at, texels_a_pixel) * style.opacity;
    }
    let blend = saturate((fract(at) - 0.5) / min(texels_a_pixel, vec2f(1.0)) + 0.5);
    let corner = vec2i(floor(at));
    let top = mix(shade(corner), shade(corner + vec2i(1, 0)), blend.x);
    let bottom = mix(shade(corner + vec2i(0, 1)), shade(corner + vec2i(1, 1)), blend.x);
    return mix(top, bottom, blend.y) * style.opacity;
}
