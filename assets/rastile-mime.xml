<?xml version="1.0" encoding="UTF-8"?>
<!-- The types in rastile.thumbnailer that the shared MIME database lacks. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/vnd.collada+xml"><comment>COLLADA model</comment><sub-class-of type="application/xml"/><glob pattern="*.dae"/></mime-type>
  <mime-type type="model/x-ply"><comment>PLY model</comment><glob pattern="*.ply"/></mime-type>
  <mime-type type="model/x-fbx"><comment>FBX model</comment><glob pattern="*.fbx"/></mime-type>
  <mime-type type="model/x-off"><comment>OFF model</comment><glob pattern="*.off"/></mime-type>
</mime-info>
