// Draws raw values as false colour, as a ratio through a colour map, or as shaded relief.

const STOPS = 32u;

struct Style {
    low: vec3f,
    gamma: f32,
    high: vec3f,
    opacity: f32,
    // Towards the light, with x to the right and y down. Zero unless it is relief.
    sun: vec3f,
    // Weights of the three values. Zero unless it is a ratio.
    numerator: vec3f,
    denominator: vec3f,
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

fn shade(texel: vec2i) -> vec4f {
    let last = vec2i(textureDimensions(values)) - 1;
    let value = textureLoad(values, clamp(texel, vec2i(0), last), 0);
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

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    // Neighbours blend over one screen pixel only: crisp when magnified, smooth when reduced.
    let at = in.texel - 0.5;
    let blend = saturate((fract(at) - 0.5) / min(fwidth(at), vec2f(1.0)) + 0.5);
    let corner = vec2i(floor(at));
    let top = mix(shade(corner), shade(corner + vec2i(1, 0)), blend.x);
    let bottom = mix(shade(corner + vec2i(0, 1)), shade(corner + vec2i(1, 1)), blend.x);
    return mix(top, bottom, blend.y) * style.opacity;
}
