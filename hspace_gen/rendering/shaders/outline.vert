// Covers what some triangles cover, all at one depth, so that the depth test lets each pixel through once.
uniform mat4 T_clip_world;

in vec3 position;

void main() {
    vec4 clip = T_clip_world * vec4(position, 1.0);
    gl_Position = vec4(clip.xy, 0.0, clip.w);
}
