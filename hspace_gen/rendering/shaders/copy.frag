uniform sampler2D source;

out vec4 copy;

void main() {
    copy = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
}
