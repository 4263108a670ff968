uniform mat4 T_clip_world;

invariant gl_Position;
in vec3 position;
in vec3 normal;
in vec2 uv;
in vec3 colour;
in float tag;
out vec3 world_normal;
out vec2 texture_uv;
out vec3 vertex_colour;
flat out float face_tag;
#ifdef NORMAL_MAP
out vec3 world_position;
#endif

void main() {
    gl_Position = T_clip_world * vec4(position, 1.0);
    world_normal = normal;
    texture_uv = uv;
    vertex_colour = colour;
    face_tag = tag;
#ifdef NORMAL_MAP
    world_position = position;
#endif
}
