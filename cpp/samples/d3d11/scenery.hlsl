// The ground, the weapon and the dust, with the sun's shadows. A game has its own.

cbuffer Prop : register(b2)
{
    row_major float4x4 ViewProjection;
    row_major float4x4 SunProjection;
    row_major float3x4 World;
    float4 Colour; // the fourth is the size of its squares, or 0
    float3 ToLight;
};

Texture2D<float> ShadowMap : register(t8);
SamplerComparisonState ShadowSampler : register(s1);

struct Surface
{
    float4 screen : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
};

Surface PropVS(float3 position : POSITION, float3 normal : NORMAL)
{
    Surface surface;
    surface.position = mul(World, float4(position, 1));
    surface.screen = mul(ViewProjection, float4(surface.position, 1));
    surface.normal = mul((float3x3)World, normal);
    return surface;
}

float4 PropPS(Surface surface) : SV_Target
{
    float3 fromSun = mul(SunProjection, float4(surface.position, 1)).xyz;
    float2 uv = fromSun.xy * float2(0.5, -0.5) + 0.5;
    float lit = 0;
    [unroll] for (int i = 0; i < 4; ++i)
        lit += ShadowMap.SampleCmpLevelZero(ShadowSampler, uv, saturate(fromSun.z), int2(i & 1, i >> 1)) / 4;

    float2 wave = sin(3.14159265 * surface.position.xz / max(Colour.a, 1e-6));
    float square = clamp(wave.x * wave.y / (fwidth(wave.x * wave.y) + 1e-6), -1, 1);
    float light = 0.62 + 0.42 * lit * saturate(dot(normalize(surface.normal), ToLight));
    return float4(Colour.rgb * light * (Colour.a > 0 ? 1 + 0.03 * square : 1), 1);
}
