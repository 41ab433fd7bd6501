<?xml version="1.0" encoding="UTF-8"?>
<Model>
    <Name>Classic</Name>
    <Path>Classic/Classic</Path>
    <Shader>AnimatedMesh_Shader</Shader>
    <Material>Classic/Classic</Material>
    <Animations>
        <Animation>Classic/Walk</Animation>
        <Animation>Classic/Attack</Animation>
        <Animation>Classic/Idle</Animation>
    </Animations>
</Model>
