// What the passes that write the frame share. Its labels are instance, part, and depth in two bytes.
#include light.glsl
uniform mat3 ray_of_pixel;
uniform sampler2D scenery_depth;
uniform sampler2DShadow people_shadow;
uniform mat4 T_people_shadow_world;

layout(location = 0) out vec4 picture;
layout(location = 1) out vec4 labels;

// The way to the point of this pixel that lies 1 m deep.
vec3 ray() {
    return ray_of_pixel * vec3(gl_FragCoord.xy - 0.5, 1.0);
}

vec4 encode_labels(float instance, float part, float depth) {
    float millimetres = floor(1000.0 * depth + 0.5);
    millimetres = millimetres > 65535.0 ? 0.0 : millimetres;
    float high = floor(millimetres / 256.0);
    return vec4(instance, part, millimetres - 256.0 * high, high) / 255.0;
}
