"use strict";(()=>{var y=class extends Error{},_="This page is cut off or damaged. Please download it again, or ask for a new copy.";var L=[0,0,0],C=[1,0,0],pe=[0,1,0],K=[0,0,1],B=pe;function A(r,e,t){return Math.min(Math.max(r,e),t)}function m(r,e){return[
r[0]+e[0],r[1]+e[1],r[2]+e[2]]}function b(r,e){return[r[0]-e[0],r[1]-e[1],r[2]-e[2]]}function u(r,e){return[r[0]*e,r[1]*
e,r[2]*e]}function S(r,e){return r[0]*e[0]+r[1]*e[1]+r[2]*e[2]}function G(r,e){return[r[1]*e[2]-r[2]*e[1],r[2]*e[0]-r[0]*
e[2],r[0]*e[1]-r[1]*e[0]]}function E(r,e){return Math.hypot(...b(r,e))}function U(r){return u(r,1/(Math.hypot(...r)||1))}
function Q(r,e,t){return m(r,u(b(e,r),t))}function $(r,e){return Math.acos(A(S(r,e),-1,1))}function V(r,e){return[...u(r,
Math.sin(e/2)),Math.cos(e/2)]}function de([r,e,t,s]){return[-r,-e,-t,s]}function T(r,e){let t=[r[0],r[1],r[2]],s=[e[0],e[1],
e[2]];return[...m(m(u(s,r[3]),u(t,e[3])),G(t,s)),r[3]*e[3]-S(t,s)]}function w([r,e,t,s],o){let i=[r,e,t];return m(o,u(G(
i,m(G(i,o),u(o,s))),2))}function g(r){return w(r.rotation,K)}function ue([r,e,t]){let s=V(B,Math.atan2(-r,-t));return T(
s,V(C,Math.PI+Math.asin(A(e,-1,1))))}function fe(r,e,t){let[s,o,i,a]=T(de(r.rotation),e.rotation),n=2*Math.atan2(Math.hypot(
s,o,i),Math.abs(a))*(a<0?-1:1),c=V(U([s,o,i]),n*t);return{position:Q(r.position,e.position,t),rotation:T(r.rotation,c)}}
function I(r,e){let t,s=1/0;for(let o of r){let i=e(o);i<s&&(t=o,s=i)}return t}function z(r,e){let t=[0,0,0,0];return{size:r,pinhole:e,model:0,radial:t,more_terms:t,reach_squared:1e6,overscan:1}}function Ee(r,e){
return z(r,[e/r[0],e/r[1],.5,.5])}function Me(r,e){let t=Math.min(e[0]/r.size[0],e[1]/r.size[1]),s=t*r.size[0]/e[0],o=t*
r.size[1]/e[1],[i,a,n,c]=r.pinhole;return{...r,size:e,pinhole:[i*s,a*o,.5+(n-.5)*s,.5+(c-.5)*o]}}function j({position:r,
rotation:e,lens:t}){let[s,o,i,a]=t.pinhole,[n,c]=t.size;return{position:r,rotation:e,inPixels:[s*n,o*c,i*n,a*c]}}function me(r,e,t){
let[s,o,i,a]=r.lens.pinhole;return{position:m(r.position,u(w(r.rotation,C),e)),rotation:r.rotation,lens:{...r.lens,pinhole:[
s,o,i+s*e/t,a]}}}function H(r,e){if(!r)return e;let t=de(r.rotation),s=u(w(t,b(e.position,r.position)),1/r.scale);return{
...e,position:s,rotation:T(t,e.rotation)}}function k(r,e){return E(r.position,e.position)+.5*E(g(r),g(e))**2}function X({
position:r,rotation:e,lens:t}){return[[...w(e,C),r[0]],[...w(e,pe),r[1]],[...w(e,K),r[2]],t.pinhole,t.radial,t.more_terms,
[...t.size,t.reach_squared,t.model]].flat()}function ge(r,e){let[t,s,o,i]=r.inPixels,a=[w(r.rotation,[1/t,0,0]),w(r.rotation,
[0,1/s,0]),w(r.rotation,[-o/t,-i/s,1]),b(r.position,e.position)];return[[e.inPixels[0],0,e.inPixels[2]],[0,e.inPixels[1],
e.inPixels[3]],K].flatMap(c=>a.map(h=>S(w(e.rotation,c),h)))}function Z(r){return r.views.filter(e=>e.photo!==null)}function J(r){let e=document.getElementById(r)?.textContent;if(!e||!document.getElementById("end"))throw new y(_);return e}
function ye(r){try{return JSON.parse(r)}catch{throw new y(_)}}function st(r){let e=atob(J(r)),t=new Uint8Array(e.length);
for(let s=0;s<t.length;s++)t[s]=e.charCodeAt(s);return Promise.resolve(new Blob([t]))}async function Ve(r,e="default"){if(location.
protocol==="file:")throw new y("This page is meant for a web server. To open it from a disk, publish it as one .html fil\
e.");try{let t=await fetch(r,{cache:e});if(t.ok)return await t.blob()}catch{}throw new y(`A part of this page, ${r}, cou\
ld not be loaded. Please check the connection, and reload.`)}async function Se(){let r=document.getElementById("manifest")!==
null||!document.getElementById("end"),e=r?J("manifest"):await(await Ve("manifest.json","no-cache")).text(),t=ye(e);if(t.
format!==1)throw new y("This page's data is of a newer format than its viewer.");async function s(o){let i=await(r?st(o):
Ve(o));if(i.size!==t.files[o])throw new y(_);return i}return{manifest:t,read:s}}var l=globalThis.WebGL2RenderingContext;function _e(r){return r.layers?l.TEXTURE_2D_ARRAY:l.TEXTURE_2D}var ee=class{gl;programs=new Map;uniformBuffers=[];drawn;read;fence=null;constructor(e){
let t=e.getContext("webgl2",{alpha:!1,antialias:!1,depth:!1});if(!t?.getExtension("EXT_color_buffer_float")||!globalThis.
DecompressionStream)throw new y("This page needs WebGL 2, which this browser lacks or has switched off. Please try a cur\
rent Chrome, Edge, Firefox or Safari.");this.gl=t,this.drawn=t.createFramebuffer(),this.read=t.createFramebuffer(),t.pixelStorei(
l.UNPACK_ALIGNMENT,1),t.depthFunc(l.GEQUAL),t.clearDepth(0);for(let[s,o]of Object.entries(ye(J("programs"))))this.programs.
set(s,this.link(s,o))}link(e,t){let{gl:s}=this,o=s.createProgram(),i="";for(let[a,n]of[[l.VERTEX_SHADER,t.vertex],[l.FRAGMENT_SHADER,
t.fragment]]){let c=s.createShader(a);c&&(s.shaderSource(c,n),s.compileShader(c),s.attachShader(o,c),i+=s.getShaderInfoLog(
c))}if(s.linkProgram(o),!s.getProgramParameter(o,l.LINK_STATUS))throw console.error(e,i,s.getProgramInfoLog(o)),new y("T\
his browser's WebGL 2 cannot draw this page. Please try another browser.");return s.useProgram(o),Object.keys(t.blocks).
forEach((a,n)=>{let c=s.getUniformBlockIndex(o,a);c!==l.INVALID_INDEX&&s.uniformBlockBinding(o,c,n)}),Object.keys(t.textures).
forEach((a,n)=>s.uniform1i(s.getUniformLocation(o,a),n)),{handle:o,blocks:Object.values(t.blocks),textures:Object.values(
t.textures)}}texture(e,t,{layers:s=0,levels:o=1,isFiltered:i=!1}={}){let{gl:a}=this,n={handle:a.createTexture(),size:t,layers:s},
c=this.bind(n);return s?a.texStorage3D(c,o,e,...t,s):a.texStorage2D(c,o,e,...t),a.texParameteri(c,l.TEXTURE_MAG_FILTER,i?
l.LINEAR:l.NEAREST),a.texParameteri(c,l.TEXTURE_MIN_FILTER,i?l.LINEAR_MIPMAP_LINEAR:l.NEAREST),a.texParameteri(c,l.TEXTURE_WRAP_S,
l.CLAMP_TO_EDGE),a.texParameteri(c,l.TEXTURE_WRAP_T,l.CLAMP_TO_EDGE),n}bind(e){return this.gl.bindTexture(_e(e),e.handle),
_e(e)}attach(e,t,{texture:s,layer:o=0,level:i=0}){return s.layers?this.gl.framebufferTextureLayer(e,t,s.handle,i,o):this.
gl.framebufferTexture2D(e,t,l.TEXTURE_2D,s.handle,i),[Math.max(s.size[0]>>i,1),Math.max(s.size[1]>>i,1)]}target(e,t){let{
gl:s}=this;s.bindFramebuffer(l.DRAW_FRAMEBUFFER,this.drawn),s.framebufferTexture2D(l.DRAW_FRAMEBUFFER,l.DEPTH_ATTACHMENT,
l.TEXTURE_2D,t?.handle??null,0),t?s.enable(l.DEPTH_TEST):s.disable(l.DEPTH_TEST);let o=this.attach(l.DRAW_FRAMEBUFFER,l.
COLOR_ATTACHMENT0,e);return s.viewport(0,0,...o),o}stretch(e,t){this.gl.bindFramebuffer(l.READ_FRAMEBUFFER,this.read);let s=this.
attach(l.READ_FRAMEBUFFER,l.COLOR_ATTACHMENT0,e);this.gl.blitFramebuffer(0,0,...s,0,0,...this.target(t),l.COLOR_BUFFER_BIT,
l.LINEAR),this.gl.framebufferTexture2D(l.READ_FRAMEBUFFER,l.COLOR_ATTACHMENT0,l.TEXTURE_2D,null,0)}use(e,t){let{gl:s}=this,
o=this.programs.get(e);if(!o)throw new Error(`there is no program ${e}`);s.useProgram(o.handle),o.blocks.forEach((i,a)=>{
let n=t[i];if(!(n instanceof Float32Array))throw new Error(`${e} lacks the block ${i}`);s.bindBufferBase(l.UNIFORM_BUFFER,
a,this.uniformBuffers[a]??=s.createBuffer()),s.bufferData(l.UNIFORM_BUFFER,n,l.STREAM_DRAW)}),o.textures.forEach((i,a)=>{
let n=t[i];if(!n||n instanceof Float32Array)throw new Error(`${e} lacks the texture ${i}`);s.activeTexture(l.TEXTURE0+a),
this.bind(n)})}fill(e,t){this.use(e,t),this.gl.drawArrays(l.TRIANGLES,0,3)}submit(){this.gl.deleteSync(this.fence),this.
fence=this.gl.fenceSync(l.SYNC_GPU_COMMANDS_COMPLETE,0),this.gl.flush()}isBusy(){return this.fence!==null&&this.gl.getSyncParameter(
this.fence,l.SYNC_STATUS)!==l.SIGNALED}},M=class{constructor(e,t,s={}){this.gpu=e;this.format=t;this.options=s}gpu;format;options;texture;get(e){
return(this.texture?.size[0]!==e[0]||this.texture.size[1]!==e[1])&&(this.gpu.gl.deleteTexture(this.texture?.handle??null),
this.texture=this.gpu.texture(this.format,e,this.options)),this.texture}};function W(r){return new Float32Array(Uint32Array.
of(r).buffer)[0]??0}var xe=28;function Ae(r,e,t){let s=L,o=0;for(let i of r){let a=(e(i)+1e-7)**-3;s=m(s,u(t(i),a)),o+=a}return u(s,1/o)}function Re(r,e){
let t=[...r.resident.values()].map(n=>({...n,gap:k(n.view,e)}));t.sort((n,c)=>n.gap-c.gap);let s=Ae(t,({view:n})=>E(n.position,
e.position),({view:n})=>n.photo.exposure),o=!r.described.is_trimmed&&t.length>2*xe,i=(t[xe]?.gap??0)+1e-12;return t.map(
n=>{let c=!o||n.view.photo.spread_rank<xe,[h,p,d]=b(s,n.view.photo.exposure),f=c?1:Math.min(4*(1-n.gap/i),1);return{...n,
fade:f,gain:[Math.exp(h),Math.exp(p),Math.exp(d)]}}).filter(n=>n.fade>0)}function Fe(r,e){return Ae(r,s=>s.gap,({view:s})=>{
let o=1-S(s.backdrop,b(e.position,s.position));return u(s.backdrop,1/Math.max(o,.1))})}var te=8,rt=4e5,ot=4;function it(r,e){let{size:t,pinhole:s,overscan:o}=r.lens,i=Math.min(o,Math.sqrt(e/(t[0]*t[1]))),a=[
Math.ceil(t[0]*i),Math.ceil(t[1]*i)];return{...r,lens:z(a,[s[0]/o,s[1]/o,s[2],s[3]])}}function Le({view:r}){return{position:r.
position,rotation:r.rotation,inPixels:r.photo.depth_pinhole}}function nt(r){let e=r.map(i=>1/(i.gap+1e-9)),t=.999*(e[te]??
0),s=Array.from({length:te},(i,a)=>Math.sqrt(Math.max((e[a]??0)-t,0))),o=s.reduce((i,a)=>i+a);return s.map(i=>i/o)}var se=class{constructor(e){
this.gpu=e;this.proxy=new M(e,l.R32F),this.depthTest=new M(e,l.DEPTH_COMPONENT24),this.warped=new M(e,l.R32UI,{layers:te}),
this.fused=new M(e,l.RGBA32F)}gpu;proxy;depthTest;warped;fused;draw(e,t,s){let o=e.described.has_detail?t.filter(c=>c.hasMaps):
[],i=o.length>0,a=it(s,i?rt:1/0),n=this.drawProxy(e,a);return{depths:i?this.fuse(e,o,a,n):n,pinhole:j(a),hasDetail:i}}drawProxy(e,t){
let{gl:s}=this.gpu,o=this.proxy.get(t.lens.size);return this.gpu.target({texture:o},this.depthTest.get(o.size)),s.clear(
l.COLOR_BUFFER_BIT|l.DEPTH_BUFFER_BIT),e.proxy&&(this.gpu.use("web/proxy",{raster:Float32Array.of(0,0,0,0,...X(t))}),s.bindVertexArray(
e.proxy.vertices),s.drawElements(l.TRIANGLES,e.proxy.corners,l.UNSIGNED_INT,0),s.bindVertexArray(null)),o}fuse(e,t,s,o){
let{gpu:i}=this,a=this.warped.get(o.size),n=[];for(let p=0;p<te;p++){i.target({texture:a,layer:p},this.depthTest.get(o.size)),
i.gl.clearBufferuiv(l.COLOR,0,[0,0,0,0]),i.gl.clear(l.DEPTH_BUFFER_BIT);let d=t[p];d&&this.warp(e,d,s);let f=d?ge(j(s),Le(
d)):new Array(12).fill(0);n.push(...f,1,W(d?.layer??0),0,0)}let c=e.described.surroundings?0:1,h=this.fused.get(o.size);
return i.target({texture:h}),i.fill("detail/fuse",{fusion:Float32Array.of(...n,...nt(t),c,0,0,0),warped_depths:a,surface_depth:o,
depth_maps:e.depthMaps}),h}warp(e,t,s){let o=Le(t),i=j(s),[a,n]=e.depthMaps.size,c=m(o.position,g(o)),h=i.inPixels[0]/o.
inPixels[0]/E(i.position,c),p=ot*s.lens.size[0]*s.lens.size[1],d=A(1/h,Math.sqrt(a*n/p),Math.min(a,n)),f=Math.floor(a/d),
v=Math.floor(n/d),P=[W(f),W(v),d,1],R=Float32Array.of(...ge(o,i),...P,...s.lens.size,W(t.layer),0);this.gpu.use("web/war\
p",{warp:R,depth_maps:e.depthMaps}),this.gpu.gl.drawArrays(l.POINTS,0,f*v)}};var Ce=[10,256],Oe=[48,48];function at({view:r,layer:e,fade:t,gain:s},o){let i={...r,lens:{...r.lens,size:o.photo_size}};
return[...r.position,t,...s,e,...r.photo.depth_pinhole,...X(i)]}function ct(r,e,t,s,o){let{placement:i,surroundings:a}=r,
n=[[0,0,0,0,...X(e)],t.pinhole.inPixels,[...a??L,+(a!==null)],[1,...r.occlusion,0],[...s,o],[...i?.bounds[0]??L,+(i!==null)],
[...i?.bounds[1]??L,i?.scale??1],[r.k,r.beta,Number(t.hasDetail),0]];return Float32Array.from(n.flat())}var re=class{constructor(e){
this.gpu=e;this.surfaces=new se(e),this.table=e.texture(l.RGBA32F,Ce),this.holeFill=new M(e,l.RGBA8,{isFiltered:!0})}gpu;surfaces;table;holeFill;draw(e,t,s,o,i){
let{gpu:a}=this,{described:n}=e,c=H(n.placement,s),h=Re(e,H(n.placement,t));if(h.length===0)return;let p=Float32Array.from(
h.flatMap(P=>at(P,n)));a.gl.texSubImage2D(a.bind(this.table),0,0,0,Ce[0],h.length,l.RGBA,l.FLOAT,p);let d=this.surfaces.
draw(e,h,c),f={context:ct(n,c,d,Fe(h,c),h.length),view_table:this.table,photos:e.photos,depth_maps:e.depthMaps,usable_tiles:e.
usableTiles,surface_depth:d.depths},v=this.holeFill.get(Oe);a.target({texture:v}),a.fill("web/hole_fill",{...f,target_size:Float32Array.
of(...Oe,0,0)}),a.target({texture:o},i),a.fill("web/blend",{...f,hole_fill:v})}};function Ie([r,e],t){return[t==="side-by-side"?Math.ceil(r/2):r,e]}function be(r,e){let[t,s]=r.lens.size;return{...r,lens:{
...r.lens,size:[Math.ceil(t*e),Math.ceil(s*e)]}}}var oe=class{constructor(e){this.gpu=e;let t=()=>new M(e,l.SRGB8_ALPHA8,
{isFiltered:!0});this.passes=new re(e),this.pictures={left:t(),right:t()},this.depth=new M(e,l.DEPTH_COMPONENT24)}gpu;stores=[];passes;pictures;depth;drawEye(e,t,s="\
left"){let o=this.pictures[s].get(t.lens.size),i=this.depth.get(t.lens.size);return this.gpu.target({texture:o},i),this.
gpu.gl.clear(l.COLOR_BUFFER_BIT|l.DEPTH_BUFFER_BIT),this.stores.forEach(a=>this.passes.draw(a,e,t,o,i)),o}present(e,t,s){
let{gl:o}=this.gpu;o.bindFramebuffer(l.FRAMEBUFFER,e.framebuffer),o.disable(l.DEPTH_TEST),o.viewport(...e.viewport);let i=Float32Array.
of(...e.viewport,+(s!==void 0),0,0,0);this.gpu.fill("web/present",{presentation:i,left:t,right:s??t})}drawOnCanvas({camera:e,
stereo:t,eyeDistance:s,screenDepth:o},i){let[a,n]=e.lens.size,c=f=>({framebuffer:null,viewport:[f,0,a,n]}),h=be(e,i);if(t===
"mono")return this.present(c(0),this.drawEye(e,h));let p=this.drawEye(e,me(h,-s/2,o),"left"),d=this.drawEye(e,me(h,s/2,o),
"right");if(t==="anaglyph")return this.present(c(0),p,d);this.present(c(0),p),this.present(c(a),d)}};var D=class{constructor(e){this.slowSeconds=e}slowSeconds;steps=1;quickFrames=0;get share(){return Math.SQRT1_2**this.steps}note(e){
this.quickFrames=e<.7*this.slowSeconds?this.quickFrames+1:0,e>this.slowSeconds?this.steps=Math.min(this.steps+1,5):this.
quickFrames>40&&(this.steps=Math.max(this.steps-1,0),this.quickFrames=0)}};var lt=.063,ht=.25,pt=Math.PI/8,Be={x:2,y:3};async function Ne(){return await navigator.xr?.isSessionSupported("immersiv\
e-vr").catch(()=>!1)??!1}function ke(r){let[e,,t]=g(r);return Math.atan2(-e,-t)}function De({position:r,orientation:e}){
let t=[e.x,e.y,e.z,e.w];return{position:[r.x,r.y,r.z],rotation:T(t,V(C,Math.PI))}}function dt(r){let e=t=>r[t]??0;return[
e(0)/2,e(5)/2,(1-e(8))/2,(1+e(9))/2]}var we=class{constructor(e,t){this.visitor=e;this.unitsPerMetre=e.scene.eye_distance/
lt,this.heading=ke(e.pose)-ke(t),this.moveHead(t,e.pose.position)}visitor;origin=[0,0,0];heading;unitsPerMetre;isTurning=!1;inScene({
position:e,rotation:t}){let s=V(B,this.heading),o=w(s,u(e,this.unitsPerMetre));return{position:m(this.origin,o),rotation:T(
s,t)}}moveHead(e,t){this.origin=m(this.origin,b(t,this.inScene(e).position))}steer(e,t,s){let o=v=>{let P=[...t].find(F=>F.
handedness===v)?.gamepad?.axes,R=(F=0)=>Math.abs(F)>.15?F:0;return[R(P?.[Be.x]),R(P?.[Be.y])]},[i,a]=o("left"),[n,c]=o("\
right"),{position:h,rotation:p}=this.inScene(e),d=m(w(p,[i,0,-a]),u(B,Math.abs(c)>.6?-c:0)),f=Math.abs(n)>.6;f&&!this.isTurning&&
(this.heading-=Math.sign(n)*pt),this.isTurning=f,this.moveHead(e,this.visitor.zone.allowedPosition(h,m(h,u(d,ht*s))))}};
async function Ge(r,e,t){let s=await navigator.xr?.requestSession("immersive-vr");if(!s)return;let o=new Promise(d=>s.addEventListener(
"end",d));await r.gl.makeXRCompatible();let i=new XRWebGLLayer(s,r.gl,{antialias:!1,depth:!1});await s.updateRenderState(
{baseLayer:i});let a=await s.requestReferenceSpace("local"),n=new D(1.6/(s.frameRate??72)),c,h,p=(d,f)=>{s.requestAnimationFrame(
p);let v=(d-(h??d))/1e3;h=d;let P=f.getViewerPose(a);if(!P)return;n.note(v);let R=De(P.transform);c??=new we(t,R),c.steer(
R,s.inputSources,Math.min(v,.1));for(let F of P.views){let O=i.getViewport(F);if(!O?.width)continue;let Ze=z([O.width,O.
height],dt(F.projectionMatrix)),Je={...c.inScene(De(F.transform)),lens:Ze},et=e.drawEye(c.inScene(R),be(Je,n.share));e.present(
{framebuffer:i.framebuffer,viewport:[O.x,O.y,O.width,O.height]},et)}};s.requestAnimationFrame(p),await o}function x(r){let e=document.getElementById(r);if(!e)throw new y(_);return e}function ne(r){r instanceof y||console.error(
r),document.body.dataset.failed===void 0&&(document.body.dataset.failed="",delete document.body.dataset.ready,x("message\
-text").textContent=r instanceof y?r.message:_)}function Y(r){x("hint").textContent=r,x("hint").classList.remove("gone")}
function ve(){x("hint").classList.add("gone")}function Ue(r){let e=r?"Drag to look around":"Drag to orbit";return matchMedia(
"(pointer: coarse)").matches?`${e} \xB7 Pinch to move in`:`${e} \xB7 Scroll to move in \xB7 W A S D to fly`}var ie=class{constructor(e,t){
this.viewer=e;x("title").textContent=t.title,this.scenes.replaceChildren(...t.scenes.map(s=>new Option(s.title))),this.scenes.
hidden=t.scenes.length<2,this.on("scenes","change",()=>location.hash=`scene=${this.scenes.selectedIndex+1}`),this.on("ho\
me","click",()=>e.visitor.goHome()),this.on("previous","click",()=>e.visitor.step(-1)),this.on("next","click",()=>e.visitor.
step(1)),this.on("play","click",()=>e.visitor.path?e.visitor.stop():this.play()),this.on("paths","change",()=>this.play()),
this.on("stereo","change",()=>e.stereo=x("stereo").value),this.on("fly","click",()=>{e.input.isFlying=!e.input.isFlying,
Y(Ue(e.input.isFlying))}),this.on("full-screen","click",()=>{document.fullscreenElement?document.exitFullscreen():document.
documentElement.requestFullscreen()}),this.on("headset","click",()=>{e.enterHeadset().catch(()=>Y("The headset could not\
 be started"))}),x("full-screen").hidden=!document.fullscreenEnabled,Ne().then(s=>x("headset").hidden=!s),Y(Ue(!1))}viewer;paths=x(
"paths");scenes=x("scenes");on(e,t,s){x(e).addEventListener(t,()=>{ve(),s(),t==="change"&&x(e).blur(),this.viewer.redraw(),
this.refresh()})}play(){let{visitor:e}=this.viewer,t=e.scene.paths[this.paths.selectedIndex];t&&e.play(t)}showScene(e,t){
this.scenes.selectedIndex=t,this.paths.replaceChildren(...e.paths.map(s=>new Option(s.name))),this.paths.hidden=e.paths.
length<2,x("play").hidden=e.paths.length===0}refresh(){x("play").setAttribute("aria-pressed",String(this.viewer.visitor.
path!==void 0)),x("fly").setAttribute("aria-pressed",String(this.viewer.input.isFlying)),x("stereo-button").classList.toggle(
"on",this.viewer.stereo!=="mono")}};var ut=1.2,ft=.35,mt=.6,ze={KeyW:[0,0,1],KeyS:[0,0,-1],KeyA:[-1,0,0],KeyD:[1,0,0],KeyQ:[0,1,0],KeyE:[0,-1,0]},He={ArrowLeft:[
-1,0,0],ArrowRight:[1,0,0],ArrowUp:[0,1,0],ArrowDown:[0,-1,0]},ae=class{constructor(e,t,s){this.canvas=e;this.visitor=t;
this.onMove=s;e.addEventListener("pointerdown",o=>{e.setPointerCapture(o.pointerId),this.pointers.set(o.pointerId,[o.clientX,
o.clientY])}),e.addEventListener("pointermove",o=>this.drag(o)),e.addEventListener("lostpointercapture",o=>this.pointers.
delete(o.pointerId)),e.addEventListener("contextmenu",o=>o.preventDefault()),e.addEventListener("wheel",o=>this.scroll(o),
{passive:!1}),addEventListener("keydown",o=>this.press(o)),addEventListener("keyup",o=>this.keys.delete(o.code)),addEventListener(
"blur",()=>this.keys.clear())}canvas;visitor;onMove;isFlying=!1;pointers=new Map;keys=new Set;drag(e){let t=this.pointers.
get(e.pointerId);if(!t)return;let s=[e.clientX,e.clientY];this.pointers.set(e.pointerId,s);let o=s[0]-t[0],i=s[1]-t[1];if(o===
0&&i===0)return;let a=this.visitor(),n=[this.canvas.clientWidth,this.canvas.clientHeight],c=a.camera(n).lens.pinhole[1]*
n[1],h=[...this.pointers].find(([p])=>p!==e.pointerId)?.[1];if(h){let p=([d,f])=>Math.max(Math.hypot(d-h[0],f-h[1]),1);a.
move([-o/2/c,-i/2/c,1-p(t)/p(s)])}else if(e.buttons>1||e.shiftKey)a.move([-o/c,-i/c,0]);else if(this.isFlying)a.look([-o/
c,i/c]);else{let p=ut/Math.min(...n);a.orbit([o*p,-i*p])}this.onMove()}scroll(e){e.preventDefault();let t=e.deltaMode===
WheelEvent.DOM_DELTA_PIXEL?e.deltaY:30*e.deltaY;this.visitor().move([0,0,Math.tanh(-t*(e.ctrlKey?.05:.003))/5]),this.onMove()}press(e){
!(e.code in ze||e.code in He)||e.ctrlKey||e.metaKey||e.altKey||e.target instanceof HTMLSelectElement||(e.preventDefault(),
this.keys.add(e.code),this.onMove())}advance(e){if(this.keys.size===0)return!1;let t=n=>[...this.keys].map(c=>n[c]??L).reduce(
m),s=this.visitor(),[o,i]=u(t(He),mt*e);this.isFlying?s.look([o,i]):s.orbit([-o,-i]);let a=u(t(ze),ft*e);return a.some(n=>n!==
0)&&s.move(a),!0}};var gt=8192;async function Xe(r){let e=new Response(r.stream().pipeThrough(new DecompressionStream("gzip"))),t=new Uint8Array(
await e.arrayBuffer().catch(()=>new ArrayBuffer(0))),s=0;return()=>{let o=0;for(let i=0;;i+=7){let a=t[s++];if(a===void 0)
throw new y(_);if(o|=(a&127)<<i,a<128)return o>>>1^-(o&1)}}}async function We(r){let e=await Xe(r),t=new Int32Array(3*e()),
s=new Uint32Array(3*e());return t.forEach((o,i)=>t[i]=(t[i-3]??0)+e()),s.forEach((o,i)=>s[i]=(s[i-1]??0)+e()),{positions:Float32Array.
from(t,o=>o/gt),corners:s}}async function Ye(r,e){let t=await Xe(r),[s,o]=e.depth_size,i=new Float32Array(s*o),a=new Int32Array(
s);for(let c=0;c<o;c++){let h=0,p=0;for(let d=0;d<s;d++){let f=a[d]??0,v=A(h+f-p,Math.min(h,f),Math.max(h,f))+t(),P=e.depth_offset*
Math.expm1(Math.abs(v)*e.depth_step);i[c*s+d]=Math.sign(v)*P,a[d]=v,h=v,p=f}}let n=e.tile_counts[0]*e.tile_counts[1];return{
inverseDepths:i,usableTiles:new Uint8Array(n).map(()=>255*t())}}async function Te(r){try{return await createImageBitmap(
r,{colorSpaceConversion:"none"})}catch{throw new y(_)}}var yt=3,ce=class{constructor(e,t,s){this.gpu=e;this.described=t;this.views=Z(t);let o=this.views.length,[i,a]=t.photo_size,
n=i*a*o>s?1:0,c=[Math.max(i>>n,1),Math.max(a>>n,1)];this.levels=1+Math.floor(Math.log2(Math.max(...c))),this.photos=e.texture(
l.SRGB8_ALPHA8,c,{layers:o,levels:this.levels,isFiltered:!0}),this.depthMaps=e.texture(l.R16F,t.depth_size,{layers:o}),this.
usableTiles=e.texture(l.R8,t.tile_counts,{layers:o,isFiltered:!0})}gpu;described;photos;depthMaps;usableTiles;resident=new Map;proxy;views;levels;isReleased=!1;get parts(){
return this.views.length+1+this.views.filter(e=>e.photo.preview).length}async load(e,t,s){for(let n of this.views){if(!n.
photo.preview)continue;let[c,h]=this.described.tile_counts;this.upload(n,await Te(await e.read(n.photo.preview)),new Uint8Array(
c*h).fill(255)),s()}await this.loadProxy(e),s();let o=new Set(this.views),i=()=>{let n=H(this.described.placement,t());return I(
o,c=>k(c,n))},a=async()=>{for(let n=i();n&&!this.isReleased;n=i()){o.delete(n);let[c,h]=await Promise.all([e.read(n.photo.
image).then(Te),e.read(n.photo.maps).then(p=>Ye(p,this.described))]);this.upload(n,c,h.usableTiles,h.inverseDepths),s()}};
await Promise.all(Array.from({length:yt},a))}async loadProxy(e){let{positions:t,corners:s}=await We(await e.read(this.described.
proxy));if(this.isReleased)return;let{gl:o}=this.gpu,i=o.createVertexArray();o.bindVertexArray(i);let a=(c,h)=>{let p=o.
createBuffer();return o.bindBuffer(c,p),o.bufferData(c,h,l.STATIC_DRAW),p},n=[a(l.ARRAY_BUFFER,t),a(l.ELEMENT_ARRAY_BUFFER,
s)];o.enableVertexAttribArray(0),o.vertexAttribPointer(0,3,l.FLOAT,!1,0,0),o.bindVertexArray(null),this.proxy={vertices:i,
buffers:n,corners:s.length}}upload(e,t,s,o){if(this.isReleased)return t.close();let{gpu:i}=this,a=this.views.indexOf(e),
n=(p,d,f)=>i.gl.texSubImage3D(i.bind(p),0,0,0,a,...p.size,1,l.RED,d,f);n(this.usableTiles,l.UNSIGNED_BYTE,s),o&&n(this.depthMaps,
l.FLOAT,o);let c=1+Math.floor(Math.log2(Math.max(t.width,t.height))),h=i.texture(l.SRGB8_ALPHA8,[t.width,t.height],{levels:c,
isFiltered:!0});i.gl.texSubImage2D(l.TEXTURE_2D,0,0,0,l.RGBA,l.UNSIGNED_BYTE,t),i.gl.generateMipmap(l.TEXTURE_2D);for(let p=0;p<
this.levels;p++){let d=Math.max(p+c-this.levels,0);i.stretch({texture:h,level:d},{texture:this.photos,layer:a,level:p})}
i.gl.deleteTexture(h.handle),t.close(),this.resident.set(e,{view:e,layer:a,hasMaps:o!==void 0})}release(){let{gl:e}=this.
gpu;this.isReleased=!0,[this.photos,this.depthMaps,this.usableTiles].forEach(t=>e.deleteTexture(t.handle)),this.proxy?.buffers.
forEach(t=>e.deleteBuffer(t)),e.deleteVertexArray(this.proxy?.vertices??null)}};var xt=.8;function bt([r,e],t){let s=b(e,r);return Q(r,e,A(S(b(t,r),s)/(S(s,s)||1),0,1))}var le=class{constructor(e){this.
scene=e;this.photos=Z(e.lumigraphs[0]),this.widestTurn=xt*Math.atan(Math.min(...e.start.photo_field))}scene;photos;widestTurn;nearestPlace(e){
let t=this.scene.zone.segments.map(s=>bt(s,e));return I(t,s=>E(s,e))??e}allowedPosition(e,t){let s=Math.max(this.scene.zone.
radius,E(e,this.nearestPlace(e))),o=this.nearestPlace(t);return Q(o,t,Math.min(s/E(o,t),1))}nearestAxis(e){let t=this.photos.
map(a=>E(a.position,e.position)),s=Math.min(...t)+2*this.scene.zone.radius,o=this.photos.filter((a,n)=>(t[n]??0)<=s).map(
g),i=g(e);return I(o,a=>$(a,i))??i}allowedLook(e,t){let s=Math.max(this.widestTurn,$(g(e),this.nearestAxis(e))),o=this.nearestAxis(
t),i=$(g(t),o)-s;if(i<=0)return t;let a=V(U(G(g(t),o)),i);return{position:t.position,rotation:T(a,t.rotation)}}};var wt=.7,Pe=.96,qe=.95,vt=1.35;function Qe(r){let e=g(r);return{position:r.position,rotation:Math.abs(e[1])>Pe?r.rotation:
ue(e)}}function Ke(r){return Qe({...r,position:m(r.position,w(r.rotation,[1e-4,0,0]))})}var q=class{constructor(e){this.
scene=e;this.zone=new le(e),this.place(Ke(this.home))}scene;pose={position:[0,0,1],rotation:[1,0,0,0]};focus=1;zone;ride;lens;get home(){
return this.scene.lumigraphs[0].views[this.scene.start.view]??this.pose}get path(){return this.ride?.path}camera(e){if(this.
lens)return{...this.pose,lens:Me(this.lens,e)};let t=h=>[e[0]/2/h[0],e[1]/2/h[1]],[s,o]=t(this.scene.start.covered_field),
i=t(this.scene.start.photo_field),a=this.scene.lumigraphs[0].surroundings?1:vt,n=Math.min(Math.max(...i),a*Math.min(...i)),
c=this.ride?.field&&Math.max(e[1]/2/this.ride.field,s/qe);return{...this.pose,lens:Ee(e,c??Math.max(s,o,n)/qe)}}nearestPhoto(){
return I(this.zone.photos,e=>k(e,this.pose))}place({position:e,rotation:t}){this.pose={position:e,rotation:t};let s=this.
nearestPhoto();if(!s)return;let o=m(s.position,u(g(s),s.distance));this.focus=Math.max(S(b(o,e),g(this.pose)),.3*s.distance)}standAt(e){
this.ride=void 0,this.lens=e.lens,this.place(e)}glideTo(e){let t=this.pose,s=o=>fe(t,Ke(e),o*o*(3-2*o));this.lens=void 0,
this.ride={seconds:wt,elapsed:0,poseAt:s}}goHome(){this.glideTo(this.home)}step(e){let{photos:t}=this.zone,s=Math.ceil(t.
length/24),o=this.nearestPhoto(),i=o&&t.at((t.indexOf(o)+e*s)%t.length);i&&this.glideTo(i)}play(e){let t=o=>{let i=o*(e.
samples.length-1),a=e.samples[Math.floor(i)],n=e.samples[Math.ceil(i)];return!a||!n?this.pose:(s.field=a.field+(n.field-
a.field)*(i%1),fe(a,n,i%1))},s={seconds:e.seconds,elapsed:0,poseAt:t,path:e};this.lens=void 0,this.ride=s}stop(){this.ride=
void 0}advance(e){let{ride:t}=this;return t?(t.elapsed+=e,t.path?.is_loop&&(t.elapsed%=t.seconds),this.place(t.poseAt(A(
t.elapsed/t.seconds,0,1))),t.elapsed>=t.seconds&&this.stop(),!0):!1}turned([e,t]){let s=T(V(B,-e),this.pose.rotation),o={
position:this.pose.position,rotation:T(s,V(C,t))},i=Math.max(Pe,Math.abs(g(this.pose)[1]));return Math.abs(g(o)[1])>i?{...o,
rotation:s}:o}allowed(e){return this.stop(),Qe(this.zone.allowedLook(this.pose,e))}look(e){this.place(this.allowed(this.
turned(e)))}orbit(e){let t=m(this.pose.position,u(g(this.pose),this.focus)),s=this.turned(e),o=b(t,u(g(s),this.focus)),i=this.
zone.allowedPosition(this.pose.position,o),a=b(t,i),n=Math.abs(g(s)[1])>Pe;this.pose=this.allowed({position:i,rotation:n?
s.rotation:ue(U(a))}),this.focus=Math.hypot(...a)}move(e){let t=m(this.pose.position,w(this.pose.rotation,u(e,this.focus)));
this.place(this.allowed({...this.pose,position:this.zone.allowedPosition(this.pose.position,t)}))}};var Tt=200,Pt=800,Et=4e6,Mt=matchMedia("(pointer: coarse)").matches?48e6:16e7,he=class{constructor(e,t,s){this.canvas=e;
this.files=t;this.listener=s;this.gpu=new ee(e),this.renderer=new oe(this.gpu),this.visitor=new q(t.manifest.scenes[0]);
let o=()=>{s.onInput(),this.lastChange=performance.now(),this.redraw()};this.input=new ae(e,()=>this.visitor,o),new ResizeObserver(
()=>this.redraw()).observe(e)}canvas;files;listener;visitor;stereo="mono";input;gpu;renderer;resolution=new D(1/27);picture="\
stale";hasNewPhotos=!1;isLoaded=!1;isInHeadset=!1;isScheduled=!1;lastChange=-1/0;lastDraw=-1/0;lastTick;enter(e){let t=this.
renderer.stores[0]?.described===e.lumigraphs[0];this.visitor=new q(e),t||this.load(e).catch(s=>this.listener.onFailure(s)),
this.redraw()}async load(e){this.renderer.stores.forEach(n=>n.release());let t=Mt/e.lumigraphs.length,s=e.lumigraphs.map(
n=>new ce(this.gpu,n,t)),o=s.reduce((n,c)=>n+c.parts,0),i=0,a=()=>{this.renderer.stores===s&&(i+=1,this.isLoaded=i===o,this.
hasNewPhotos=!0,this.listener.onProgress(i/o),this.schedule())};this.renderer.stores=s,this.isLoaded=!1,this.listener.onProgress(
0),await Promise.all(s.map(n=>n.load(this.files,()=>this.visitor.pose,a)))}redraw(){this.picture="stale",this.schedule()}async enterHeadset(){
this.isInHeadset=!0;try{await Ge(this.gpu,this.renderer,this.visitor)}finally{this.isInHeadset=!1,this.redraw()}}schedule(){
this.isScheduled||(this.isScheduled=!0,requestAnimationFrame(()=>{this.isScheduled=!1;try{!this.isInHeadset&&!this.gpu.gl.
isContextLost()&&this.tick(performance.now())?this.schedule():this.lastTick=void 0}catch(e){this.listener.onFailure(e)}}))}tick(e){
if(this.gpu.isBusy())return!0;let t=(e-(this.lastTick??e))/1e3,s=this.picture!=="whole"&&this.lastDraw===this.lastTick;this.
lastTick=e;let o=this.visitor.advance(t);(this.input.advance(Math.min(t,.2))||o)&&(this.picture="stale",this.lastChange=
e);let i=e-this.lastChange<Tt;if(i&&s&&this.resolution.note(t),!this.renderer.stores.some(c=>c.resident.size>0))return!1;
let a=this.hasNewPhotos&&(this.isLoaded||e-this.lastDraw>Pt),n=this.isLoaded&&!i;return this.picture==="stale"||a||n&&this.
picture==="rough"?(this.draw(n?1:this.resolution.share),this.picture=n?"whole":"rough",this.hasNewPhotos=!1,this.lastDraw=
e,this.listener.onPicture(!1),!0):(this.picture==="whole"&&this.listener.onPicture(!0),this.hasNewPhotos||this.picture===
"rough"&&this.isLoaded)}draw(e){let{canvas:t,visitor:s,stereo:o}=this,i=Math.max(t.clientWidth*t.clientHeight,1),a=Math.
min(devicePixelRatio,2,Math.sqrt(Et/i)),n=p=>Math.max(Math.round(p*a),1),c=[n(t.clientWidth),n(t.clientHeight)];(t.width!==
c[0]||t.height!==c[1])&&([t.width,t.height]=c);let h=s.camera(Ie(c,o));this.renderer.drawOnCanvas({camera:h,stereo:o,eyeDistance:s.
scene.eye_distance,screenDepth:s.focus},e),this.gpu.submit()}};var{dataset:N}=document.body;function $e(r,e){return r.find(t=>t.name===e)??r.find(t=>t.name.replace(/\.[^.]*$/,"")===e)}
function je(r,e,t){let s=new URLSearchParams(location.hash.slice(1).replaceAll("+","%2B")),o=s.get("view"),i=s.get("path"),
a=r.scenes.find(d=>o!==null&&$e(d.lumigraphs[0].views,o)),n=r.scenes[Number(s.get("scene"))-1]??a??r.scenes[0];delete N.
ready,document.body.classList.toggle("bare",s.has("bare")),e.enter(n),t.showScene(n,r.scenes.indexOf(n));let c=o===null?
void 0:$e(n.lumigraphs[0].views,o),h=n.paths.find(({name:d})=>d===i);c&&e.visitor.standAt(c),h&&e.visitor.play(h);let p=(c?
null:o)??(h?null:i);p!==null&&Y(`This page has nothing called \u201C${p}\u201D, so it opens at its start`)}async function Vt(){
let r=await Se(),e=x("picture");e.addEventListener("webglcontextlost",()=>{ne(new y("The browser has taken the graphics \
card from this page. Please reload it."))});let t=new he(e,r,{onProgress(o){x("progress").style.width=`${100*o}%`,x("pro\
gress").classList.toggle("gone",o===1)},onInput:ve,onPicture(o){N.picture="",o&&N.failed===void 0?N.ready="":delete N.ready,
s.refresh()},onFailure:ne}),s=new ie(t,r.manifest);addEventListener("hashchange",()=>je(r.manifest,t,s)),je(r.manifest,t,
s)}N.started="";x("reload").addEventListener("click",()=>location.reload());addEventListener("DOMContentLoaded",()=>{Vt().
catch(ne)});})();
