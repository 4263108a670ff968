// Lights one person's G-buffer and lays it into the frame.
#include view.glsl
#include light.glsl
#include curve.glsl
uniform sampler2D surface_colour;
uniform sampler2D surface_normal;
uniform sampler2D surface_depth;
uniform sampler2D scenery_depth;
uniform sampler2DShadow people_shadow;
uniform mat4 T_people_shadow_world;
uniform float instance;

layout(location = 0) out vec4 picture;
layout(location = 1) out vec4 labels;

const float SELF_SHADE = 0.88;  // a body keeps some of the surrounding light from itself
const float SKIN_ROUGHNESS = 0.55;

void main() {
    float depth = here(surface_depth).r, behind = here(scenery_depth).r;
    if (depth == 0.0 || (behind > 0.0 && behind < depth)) discard;
    gl_FragDepth = depth / (depth + 10.0);

    vec4 colour = here(surface_colour), finish = here(surface_normal);
    float tag = floor(255.0 * colour.a + 0.5), skin = floor(tag / 16.0);
    vec3 way = ray(), point = eye + depth * way, normal = normalize(finish.xyz - 0.5);
    Light light = shade(point, -normalize(way), normal, colour.rgb * colour.rgb, mix(finish.a, SKIN_ROUGHNESS, skin), 0.0, skin);
    vec3 lifted = point + 0.02 * (normal + towards_key(point));
    float reached = unshadowed(scene_shadow, T_scene_shadow_world, lifted) * unshadowed(people_shadow, T_people_shadow_world, lifted);
    picture = vec4(to_frame(SELF_SHADE * light.indirect + reached * light.direct), 1.0);
    labels = encode_labels(instance, tag - 16.0 * skin, depth);
}
