uniform mat4 T_clip_world;
uniform mat3 R_camera_world;
uniform mat4 T_next_world;      // to pixels times depth, and depth, in the next frame's camera
uniform mat4 T_previous_world;

invariant gl_Position;
in vec3 position;
in vec3 normal;
in vec2 uv;
in vec3 next_position;
in vec3 previous_position;
in vec3 place;
out vec2 texture_uv;
out vec3 camera_normal;
out vec3 body_place;
out vec3 next;
out vec3 previous;

void main() {
    gl_Position = T_clip_world * vec4(position, 1.0);
    texture_uv = uv;
    camera_normal = R_camera_world * normal;
    body_place = place;
    next = (T_next_world * vec4(next_position, 1.0)).xyz;
    previous = (T_previous_world * vec4(previous_position, 1.0)).xyz;
}
