// Lays one person's G-buffer into everybody's, and into the frame's labels, where it is nearest.
#include view.glsl
#include gbuffer.glsl
uniform sampler2D surface_colour;
uniform sampler2D surface_normal;
uniform sampler2D surface_depth;
uniform sampler2D scenery_depth;
uniform float instance;

layout(location = 3) out vec4 labels;

void main() {
    depth = here(surface_depth).r;
    float behind = here(scenery_depth).r;
    if (depth == 0.0 || (behind > 0.0 && behind < depth)) discard;
    gl_FragDepth = depth / (depth + 10.0);
    colour_and_tag = here(surface_colour);
    normal_and_roughness = here(surface_normal);
    labels = encode_labels(instance, mod(floor(255.0 * colour_and_tag.a + 0.5), 16.0), depth);
}
