uniform sampler2D source;
uniform float share;  // of a running mean, where blending is on

out vec4 copy;

void main() {
    copy = vec4(texelFetch(source, ivec2(gl_FragCoord.xy), 0).rgb, share);
}
