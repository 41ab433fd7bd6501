/* A table is a list of vec4, 1024 to a row and 1024 rows to a layer, so its length is not bound by a texture's side. */
#define TABLE(table, index) texelFetch(table, ivec3((index) & 1023, ((index) >> 10) & 1023, (index) >> 20), 0)
