// Draws any number of instances of a .character's mesh: shape keys, skinning, visibility and its material.
// Shader model 5. MIT licence. model.cpp fills and binds all of it.
//
// Use SkinVS and LitPS as they are, or call Skin in a vertex shader of your own.

cbuffer Camera : register(b0)
{
    row_major float4x4 ViewProjection; // acts on a column
    float3 Eye;
    float3 ToLight; // unit length
};

cbuffer Draw : register(b1)
{
    uint FirstInstance; // in the buffers below. SV_InstanceID starts at 0 in every draw
    uint BoneCount;     // Character::bone_count
    uint CurveCount;    // Character::curve_count
    int Visibility;     // Mesh::visibility.index
    float4 Diffuse;     // these three are the Material's
    float4 Specular;
    float4 Emissive;
};

struct Transform
{
    row_major float3x4 m; // a Matrix3x4
};

// What one shape key adds to one vertex.
struct ShapeOffset
{
    uint curve; // Shape::curve.index
    float rest; // Shape::rest
    float3 position;
    float3 normal;
};

// Written each frame, an instance after an instance.
StructuredBuffer<Transform> Worlds : register(t0);   // Animator::world
StructuredBuffer<Transform> Palettes : register(t1); // Animator::write_palettes
StructuredBuffer<float> Curves : register(t2);       // Animator::write_curves

// The mesh's shape keys, sorted by vertex. Vertex v has those from ShapeStarts[v] up to ShapeStarts[v + 1].
StructuredBuffer<uint> ShapeStarts : register(t3);
StructuredBuffer<ShapeOffset> ShapeOffsets : register(t4);

// Where a material has no map, bind white, white and (0.5, 0.5, 1).
Texture2D DiffuseMap : register(t5);
Texture2D SpecularMap : register(t6);
Texture2D NormalMap : register(t7);
SamplerState MapSampler : register(s0);

// As Character::read_mesh gives it.
struct Vertex
{
    float3 position : POSITION;
    float3 normal : NORMAL;
    float3 tangent : TANGENT;
    float2 uv : TEXCOORD;
    uint4 bones : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
};

struct Surface
{
    float4 screen : SV_Position;
    float3 position : POSITION; // this, normal and tangent are in world space
    float3 normal : NORMAL;
    float3 tangent : TANGENT;
    float2 uv : TEXCOORD;
};

// A scale of 0 leaves no direction, of which normalize would make NaN.
float3 Unit(float3 direction)
{
    return direction * rsqrt(max(dot(direction, direction), 1e-30));
}

// Moves a vertex from the mesh to where it is in the world.
void Skin(inout Vertex vertex, uint vertexId, uint instance)
{
    for (uint s = ShapeStarts[vertexId]; s < ShapeStarts[vertexId + 1]; ++s)
    {
        ShapeOffset offset = ShapeOffsets[s];
        float amount = Curves[instance * CurveCount + offset.curve] - offset.rest;
        vertex.position += amount * offset.position;
        vertex.normal += amount * offset.normal;
    }

    float3x4 skin = 0;
    [unroll] for (int i = 0; i < 4; ++i)
        skin += vertex.weights[i] * Palettes[instance * BoneCount + vertex.bones[i]].m;

    float3x4 world = Worlds[instance].m;
    vertex.position = mul(world, float4(mul(skin, float4(vertex.position, 1)), 1));
    vertex.normal = Unit(mul((float3x3)world, mul((float3x3)skin, vertex.normal)));
    vertex.tangent = Unit(mul((float3x3)world, mul((float3x3)skin, vertex.tangent)));
}

Surface SkinVS(Vertex vertex, uint vertexId : SV_VertexID, uint instanceId : SV_InstanceID)
{
    uint instance = FirstInstance + instanceId;
    Skin(vertex, vertexId, instance);
    bool visible = Visibility < 0 || Curves[instance * CurveCount + Visibility] > 0.5;

    Surface surface;
    surface.screen = visible ? mul(ViewProjection, float4(vertex.position, 1)) : float4(0, 0, -1, 1); // clipped
    surface.position = vertex.position;
    surface.normal = vertex.normal;
    surface.tangent = vertex.tangent;
    surface.uv = vertex.uv;
    return surface;
}

// Colours stay sRGB-encoded, as the file has them. Draw with alpha to coverage, and a crowd needs no sorting.
float4 LitPS(Surface surface) : SV_Target
{
    float4 colour = Diffuse * DiffuseMap.Sample(MapSampler, surface.uv);
    float3 shine = Specular.rgb * SpecularMap.Sample(MapSampler, surface.uv).rgb;
    float3 bump = 2 * NormalMap.Sample(MapSampler, surface.uv).xyz - 1; // its green points up
    bump.z = sqrt(saturate(1 - dot(bump.xy, bump.xy)));                 // BC5 has no blue

    float3 toEye = Unit(Eye - surface.position);
    float3 normal = Unit(surface.normal);
    float3 tangent = Unit(surface.tangent - normal * dot(normal, surface.tangent));
    float side = dot(normal, toEye) < -0.3 ? -1 : 1; // the back of a cape is lit too
    normal = side * Unit(bump.x * tangent + bump.y * cross(tangent, normal) + bump.z * normal);

    float sun = saturate(dot(normal, ToLight));
    float highlight = pow(max(dot(normal, Unit(ToLight + toEye)), 1e-6), Specular.a);
    return float4(colour.rgb * (0.6 + 0.45 * sun) + shine * highlight * sun + Emissive.rgb, colour.a);
}
