// The optional labels. Only a fragment of whoever the frame shows may write, so they always agree with its masks.
#include cutout.glsl
#include view.glsl
uniform sampler2D frame_labels;
uniform float instance;
uniform mat3 R_camera_world;

in vec3 camera_normal;
in vec3 body_place;
in vec3 next;
in vec3 previous;
layout(location = 0) out vec4 normals;
layout(location = 1) out vec4 places;
layout(location = 2) out vec4 forward;
layout(location = 3) out vec4 backward;

void main() {
    discard_if_hole(texel().a);
    if (floor(255.0 * here(frame_labels).r + 0.5) != instance) discard;
    vec3 back = -normalize(R_camera_world * ray());
    vec3 normal = dot(camera_normal, camera_normal) > 1e-12 ? normalize(camera_normal) : back;
    normals = vec4(gl_FrontFacing ? normal : -normal, 1.0);
    places = vec4(body_place, 1.0);
    forward = vec4(next.xy / next.z, next.z, 1.0);
    backward = vec4(previous.xy / previous.z, previous.z, 1.0);
}
