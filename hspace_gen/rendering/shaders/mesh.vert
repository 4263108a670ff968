uniform mat4 T_clip_world;

in vec3 position;
in vec3 normal;
in vec2 uv;
in vec3 colour;
in float part;
out vec3 world_position;
out vec3 world_normal;
out vec2 texture_uv;
out vec3 vertex_colour;
out float view_depth;
flat out float face_part;

void main() {
    gl_Position = T_clip_world * vec4(position, 1.0);
    world_position = position;
    world_normal = normal;
    texture_uv = uv;
    vertex_colour = colour;
    view_depth = gl_Position.w;
    face_part = part;
}
