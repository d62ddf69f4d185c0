"""The shaders. Light is worked out per vertex, since pixels are what costs in software."""

VERTEX = """#version 120
attribute vec3 position, normal;  // with no normal, the colour is not lit
attribute vec4 color;
uniform mat4 camera, model, sun;
uniform vec4 tint;  // replaces the colour, unless it is clear
uniform vec3 toward_sun, eye;
uniform float gloss;  // 1 for a robot's own meshes, whose shape only the light can show
varying vec4 lit;
varying vec2 under_sun;
void main() {
    vec4 world = model * vec4(position, 1.0);
    vec3 n = normalize(mat3(model) * normal + 1e-9);
    float sunny = max(dot(n, toward_sun), 0.0);
    float light = 0.76 + 0.1 * n.z + 0.16 * sunny - 0.1 * n.y;
    vec4 paint = tint.a > 0.0 ? tint : color;
    lit = normal == vec3(0.0) ? paint : vec4(paint.rgb * light + 0.04 * sunny * sunny, paint.a);
    if (gloss > 0.0) {
        vec3 back = normalize(eye - world.xyz);
        n = faceforward(n, -back, n);
        vec3 lamp = normalize(back + 1.1 * toward_sun + 0.5 * cross(back, toward_sun));
        float shine = pow(max(dot(n, normalize(lamp + back)), 0.0), 12.0);
        light = 0.36 + 0.1 * n.z + 0.42 * max(dot(n, lamp), 0.0) + 0.14 * dot(n, back);
        lit.rgb = mix(vec3(0.13, 0.135, 0.15), vec3(0.95), paint.rgb) * light + 0.12 * shine;
    }
    under_sun = 0.5 + 0.5 * (sun * world).xy;
    gl_Position = camera * world;
}
"""

PLAIN = """#version 120
varying vec4 lit;
void main() { gl_FragColor = lit; }
"""

SHADOW = """#version 120
uniform sampler2D silhouette;
varying vec2 under_sun;
void main() {
    gl_FragColor = vec4(0.1, 0.14, 0.22, 0.26 * texture2D(silhouette, under_sun).a);
}
"""
