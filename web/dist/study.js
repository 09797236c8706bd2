"use strict";(()=>{var u=class extends Error{constructor(e,n){super(n);this.status=e}status},x=401,_=409,b="vergence-study-token",A=1e3;async function T(s,t){
let e=document.getElementById("trouble"),n={Authorization:`Bearer ${localStorage.getItem(b)}`,"Content-Type":"applicatio\
n/json"};for(;;)try{let i=await fetch(`api/${s}`,t?{method:"POST",headers:n,body:JSON.stringify(t)}:{headers:n});if(!i.ok)
throw new u(i.status,await i.text());let a=await i.arrayBuffer();return e.hidden=!0,a}catch(i){if(e.hidden=i instanceof u,
i instanceof u)throw i;e.textContent="The server cannot be reached. Nothing is lost, and this page keeps trying.",await new Promise(
a=>setTimeout(a,A))}}async function f(s,t){return JSON.parse(new TextDecoder().decode(await T(s,t)))}var l={describe:()=>f(
"study"),hasJoined:()=>localStorage.getItem(b)!==null,join:async()=>localStorage.setItem(b,(await f("join",{consents:!0})).
token),leave:()=>localStorage.removeItem(b),screen:()=>f("trial"),pixels:(s,t)=>T(`stimulus/${s}/${t}`),answer:s=>f("ans\
wer",s),comment:s=>f("comment",{text:s})};function o(s,t,...e){let n=document.createElement(s);return n.className=t,n.append(...e),n}function w(s,...t){document.querySelector(
"main")?.replaceChildren(...t),document.body.dataset.state=s}function d(s,t,e,n){let i=e.map(r=>typeof r=="string"?o("p",
"",r):r),a=n.map(r=>o("button","",r));return w(s,o("article","",o("h1","",t),...i,...a)),new Promise(r=>a.forEach((h,g)=>h.
onclick=()=>r(g)))}function p(){return new Promise(requestAnimationFrame)}function E(s){let t=new DataView(s),e=t.getUint32(0,!0),n=t.getUint32(4,!0),i=e*n;return Array.from({length:t.getUint32(
8,!0)},(a,r)=>{let h=new Uint8Array(s,12+3*i*r,3*i),g=new ImageData(e,n);for(let m=0;m<4*i;m++)g.data[m]=m%4===3?255:h[m-
(m>>2)]??0;return g})}var y=class{constructor(t){this.frames=t;this.canvas.width=t.reduce((e,n)=>Math.max(e,n?.width??0),
0),this.canvas.height=t.reduce((e,n)=>Math.max(e,n?.height??0),0)}frames;canvas=document.createElement("canvas");drawn=null;resize(){
this.canvas.style.width=`${this.canvas.width/devicePixelRatio}px`,this.canvas.style.height=`${this.canvas.height/devicePixelRatio}\
px`}align(){Object.assign(this.canvas.style,{left:"0",top:"0"});let{left:t,top:e}=this.canvas.getBoundingClientRect(),n=i=>`${2*
Math.round(i*devicePixelRatio/2)/devicePixelRatio-i}px`;Object.assign(this.canvas.style,{left:n(t),top:n(e)})}isCutOff(){
let{left:t,top:e,right:n,bottom:i}=this.canvas.getBoundingClientRect();return t<-1||e<-1||n>innerWidth+1||i>innerHeight+
1}showFrame(t){this.draw(this.frames[Math.min(t,this.frames.length-1)]??null)}draw(t){if(t===this.drawn)return;let e=this.
canvas.getContext("2d");e?.clearRect(0,0,this.canvas.width,this.canvas.height),t&&e?.putImageData(t,0,0),this.drawn=t}noise(){
let t=new ImageData(this.canvas.width,this.canvas.height);for(let e=0;e<t.data.length;e+=4){let n=128+48*Math.sqrt(-2*Math.
log(1-Math.random()))*Math.cos(2*Math.PI*Math.random());t.data.fill(n,e,e+3).fill(255,e+3,e+4)}return t}};var I=1,D=.3,k=1e3/60;async function S(s){let t=await p(),e=t;for(;e-t<s-k/2;)e=await p();return e-t}function R(s,t){if(s.
length===1)return s.flat();let e=(n,i)=>Array(Math.ceil(i*t)).fill(n);return s.flatMap(n=>[...n.length===1?e(n[0]??null,
I):n,...e(null,D)])}var v=class{constructor(t,e){this.trial=t;let n=t.shown>0?[new y(R(e.slice(0,t.shown),t.frames_per_second))]:
[],i=e.slice(t.shown).map(c=>new y(c));this.slots=[...n,...i],this.length=Math.max(...this.slots.map(c=>c.frames.length));
let a=i.map(c=>o("button","",c.canvas));a.forEach((c,M)=>c.ariaLabel=`Picture ${M+1}`);let r=t.answers.map(c=>o("button",
"",c));this.buttons=[...a,...r];let h=o("div","options",...a),g=a.length<=3?a.length:Math.ceil(Math.sqrt(a.length));h.style.
gridTemplateColumns=`repeat(${g}, auto)`;let m=this.length>1&&t.plays>1,P=t.remaining===null?`Trial ${t.number+1}`:`${t.
remaining} to go`;w("watching",o("p","question",t.question),o("div","stimuli",...n.map(c=>c.canvas),h,this.cross),o("div",
"answers",...r,...m?[this.replay]:[]),o("p","status",t.is_practice?"Practice":P)),this.allowAnswers(!1),this.layOut(),this.
listen("resize",()=>this.layOut()),this.listen("blur",()=>this.timing.focus_lost++)}trial;slots;buttons;replay=o("button",
"","Play again");cross=o("div","cross","+");timing={response_ms:0,fixation_ms:0,shown_ms:0,mask_ms:0,plays:0,dropped_frames:0,
focus_lost:0,is_cut_off:!1};length;listeners=new AbortController;listen(t,e){addEventListener(t,e,{signal:this.listeners.
signal})}layOut(){this.slots.forEach(t=>t.resize()),this.slots.forEach(t=>t.align()),this.timing.is_cut_off=this.slots.some(
t=>t.isCutOff())}allowAnswers(t){this.buttons.forEach(e=>e.disabled=!t),this.replay.disabled=!t||this.timing.plays>=this.
trial.plays,document.body.dataset.state=t?"asking":"watching"}async play(){this.allowAnswers(!1);let t=await p();this.cross.
hidden=!0,this.slots.forEach(e=>e.showFrame(0));for(let e=0;this.length>1&&e<this.length;){let n=await p()-t,i=Math.min(
Math.floor(n*this.trial.frames_per_second/1e3),this.length);this.timing.dropped_frames+=Math.max(i-e-1,0),e=i,i===this.length&&
(this.timing.shown_ms+=n);for(let a of this.slots)i<this.length||a.frames.length===1?a.showFrame(i):a.draw(null)}return this.
timing.plays++,this.allowAnswers(!0),t}choice(){return new Promise(t=>{this.buttons.forEach((e,n)=>e.onclick=i=>t({index:n,
time:i.timeStamp})),this.replay.onclick=()=>{this.play()},this.listen("keydown",e=>{let n=this.buttons.length===2?["Arro\
wLeft","ArrowRight"].indexOf(e.key):-1,i=n>=0?n:"123456789".indexOf(e.key);!e.repeat&&this.buttons[i]?.disabled===!1&&t(
{index:i,time:e.timeStamp})})})}async run(){let t=this.slots.map(r=>this.trial.mask_ms>0?r.noise():null);this.timing.focus_lost+=
+!document.hasFocus(),this.timing.fixation_ms=await S(this.trial.fixation_ms-k);let e=performance.now(),n=await this.play();
this.timing.fixation_ms+=Math.max(n-e,0);let{index:i,time:a}=await this.choice();return this.timing.response_ms=a-n,this.
allowAnswers(!1),this.length===1&&(this.timing.shown_ms=await p()-n),this.slots.forEach((r,h)=>r.draw(t[h]??null)),this.
trial.mask_ms>0&&(this.timing.mask_ms=await S(this.trial.mask_ms)),this.slots.forEach(r=>r.draw(null)),this.listeners.abort(),
{trial:this.trial.number,choice:i,timing:this.timing}}};async function N(s){let t=Array.from({length:s.shown+s.options},
(n,i)=>i),e=await Promise.all(t.map(async n=>E(await l.pixels(s.number,n))));return new v(s,e).run()}async function O({title:s,consent:t}){for(;await d("consent",s,[t],["I agree, and will take part","No, thank you"])!==0;)
await d("declined",s,["Nothing has been stored. You can close this page."],["Back"]);return await l.join(),l.screen()}async function C({
code:s,has_commented:t}){let e=`Your answers are saved under the code ${s}.`,n=o("textarea","");n.maxLength=1e3,n.ariaLabel=
"Your comment";let i="Is there anything that we should know? Please do not give your name.",a=["Start again, for another\
 person","Send the comment"];return(t?await d("finished","Thank you",[e],a.slice(0,1)):await d("finished","Thank you",[e,
i,n],a))===1?l.comment(n.value):(l.leave(),null)}async function B(s,t){return t===null?l.hasJoined()?l.screen():O(s):t.state===
"finished"?C(t):(t.instructions&&(await d("instructions",s.title,[t.instructions],["Go on"]),w("loading")),l.answer(await N(
t)))}async function F(){let s=await l.describe();document.title=s.title;for(let t=null;;)try{t=await B(s,t)}catch(e){let n=e instanceof
u?e.status:0;if(n===x)l.leave();else if(n!==_){let i=e instanceof Error?e.message:String(e);await d("failed","Something \
went wrong",[i,"Your earlier answers are saved."],["Try again"])}t=null}}F();})();
