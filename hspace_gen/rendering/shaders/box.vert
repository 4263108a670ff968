// One triangle that covers the picture, behind everything; the scissor makes a box of it.
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.999999, 1.0);
}
