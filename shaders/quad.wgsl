// Every layer is drawn as rectangles that are already cut to the view, so that single precision
// is enough however large the scene. Colours are premultiplied sRGB, as egui blends them.

struct Quad {
    // Left, top, right and bottom.
    clip: vec4f,
    texels: vec4f,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
}

@group(0) @binding(0) var<uniform> quad: Quad;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u));
    let clip = mix(quad.clip.xy, quad.clip.zw, corner);
    return Fragment(vec4f(clip, 0.0, 1.0), mix(quad.texels.xy, quad.texels.zw, corner));
}

fn premultiplied(colour: vec3f, opacity: f32) -> vec4f {
    return vec4f(colour * opacity, opacity);
}
