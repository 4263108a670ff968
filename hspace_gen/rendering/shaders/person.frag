// One person alone, unlit.
#include material.glsl

in vec3 world_normal;
in float view_depth;
flat in float face_part;
layout(location = 0) out vec4 albedo_and_part;
layout(location = 1) out vec4 normal_and_depth;

void main() {
    albedo_and_part = vec4(sqrt(albedo_or_discard()), face_part / 255.0);
    normal_and_depth = vec4(gl_FrontFacing ? world_normal : -world_normal, view_depth);
}
