<?xml version="1.0" encoding="UTF-8"?>
<Materials>
    <Material>
        <Name>Sample</Name>
        <DiffuseFile>SamplePalette.png</DiffuseFile>
        <SpecularFile></SpecularFile>
        <NormalFile></NormalFile>
        <Ambient R="1" G="1" B="1" A="1"/>
        <Diffuse R="1" G="1" B="1" A="1"/>
        <Specular R="0" G="0" B="0" A="20"/>
        <Emissive R="0" G="0" B="0" A="1"/>
    </Material>
</Materials>
