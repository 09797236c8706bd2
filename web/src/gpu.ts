// WebGL 2: the context, the programs that the build has translated from WGSL, and textures.

import { Failure } from "./failure";
import { embedded, parsed } from "./files";
import type { Vec2 } from "./vectors";

export const GL = globalThis.WebGL2RenderingContext;

/** `blocks` and `textures` give the WGSL name of each uniform block and sampler. */
interface ProgramText {
  vertex: string;
  fragment: string;
  blocks: Record<string, string>;
  textures: Record<string, string>;
}

interface Program {
  handle: WebGLProgram;
  /** The WGSL names, by binding point and by texture unit. */
  blocks: string[];
  textures: string[];
}

export interface Texture {
  handle: WebGLTexture;
  size: Vec2;
  /** 0 unless it is an array. */
  layers: number;
}

export interface TextureOptions {
  layers?: number;
  levels?: number;
  isFiltered?: boolean;
}

/** One picture of a texture. */
export interface Slice {
  texture: Texture;
  layer?: number;
  level?: number;
}

/** What a shader is given, by the names that it has in WGSL. */
export type Bindings = Record<string, Texture | Float32Array>;

function kindOf(texture: Texture): GLenum {
  return texture.layers ? GL.TEXTURE_2D_ARRAY : GL.TEXTURE_2D;
}

export class Gpu {
  readonly gl: WebGL2RenderingContext;
  private readonly programs = new Map<string, Program>();
  private readonly uniformBuffers: WebGLBuffer[] = [];
  private readonly drawn: WebGLFramebuffer;
  private readonly read: WebGLFramebuffer;
  private fence: WebGLSync | null = null;

  constructor(canvas: HTMLCanvasElement) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!gl?.getExtension("EXT_color_buffer_float") || !globalThis.DecompressionStream) {
      throw new Failure(
        "This page needs WebGL 2, which this browser lacks or has switched off. " +
          "Please try a current Chrome, Edge, Firefox or Safari.",
      );
    }
    this.gl = gl;
    this.drawn = gl.createFramebuffer();
    this.read = gl.createFramebuffer();
    gl.pixelStorei(GL.UNPACK_ALIGNMENT, 1);
    // Depths are inverse ones, so the nearer is the greater.
    gl.depthFunc(GL.GEQUAL);
    gl.clearDepth(0);
    for (const [name, text] of Object.entries(parsed<Record<string, ProgramText>>(embedded("programs")))) {
      this.programs.set(name, this.link(name, text));
    }
  }

  private link(name: string, text: ProgramText): Program {
    const { gl } = this;
    const handle = gl.createProgram();
    let log = "";
    for (const [stage, source] of [
      [GL.VERTEX_SHADER, text.vertex],
      [GL.FRAGMENT_SHADER, text.fragment],
    ] as const) {
      const shader = gl.createShader(stage);
      if (!shader) continue;
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(handle, shader);
      log += gl.getShaderInfoLog(shader);
    }
    gl.linkProgram(handle);
    if (!gl.getProgramParameter(handle, GL.LINK_STATUS)) {
      console.error(name, log, gl.getProgramInfoLog(handle));
      throw new Failure("This browser's WebGL 2 cannot draw this page. Please try another browser.");
    }
    gl.useProgram(handle);
    Object.keys(text.blocks).forEach((block, point) => {
      const index = gl.getUniformBlockIndex(handle, block);
      if (index !== GL.INVALID_INDEX) gl.uniformBlockBinding(handle, index, point);
    });
    Object.keys(text.textures).forEach((sampler, unit) =>
      gl.uniform1i(gl.getUniformLocation(handle, sampler), unit),
    );
    return { handle, blocks: Object.values(text.blocks), textures: Object.values(text.textures) };
  }

  /** It starts as zeros, and is left bound. */
  texture(
    format: GLenum,
    size: Vec2,
    { layers = 0, levels = 1, isFiltered = false }: TextureOptions = {},
  ): Texture {
    const { gl } = this;
    const texture = { handle: gl.createTexture(), size, layers };
    const kind = this.bind(texture);
    if (layers) gl.texStorage3D(kind, levels, format, ...size, layers);
    else gl.texStorage2D(kind, levels, format, ...size);
    gl.texParameteri(kind, GL.TEXTURE_MAG_FILTER, isFiltered ? GL.LINEAR : GL.NEAREST);
    gl.texParameteri(kind, GL.TEXTURE_MIN_FILTER, isFiltered ? GL.LINEAR_MIPMAP_LINEAR : GL.NEAREST);
    gl.texParameteri(kind, GL.TEXTURE_WRAP_S, GL.CLAMP_TO_EDGE);
    gl.texParameteri(kind, GL.TEXTURE_WRAP_T, GL.CLAMP_TO_EDGE);
    return texture;
  }

  /** Returns what it was bound as. */
  bind(texture: Texture): GLenum {
    this.gl.bindTexture(kindOf(texture), texture.handle);
    return kindOf(texture);
  }

  /** Returns the slice's size. */
  private attach(role: GLenum, attachment: GLenum, { texture, layer = 0, level = 0 }: Slice): Vec2 {
    if (texture.layers) this.gl.framebufferTextureLayer(role, attachment, texture.handle, level, layer);
    else this.gl.framebufferTexture2D(role, attachment, GL.TEXTURE_2D, texture.handle, level);
    return [Math.max(texture.size[0] >> level, 1), Math.max(texture.size[1] >> level, 1)];
  }

  /** Makes a slice what is drawn into, with a depth test if `depth` is given. Returns its size. */
  target(colour: Slice, depth?: Texture): Vec2 {
    const { gl } = this;
    gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, this.drawn);
    gl.framebufferTexture2D(
      GL.DRAW_FRAMEBUFFER,
      GL.DEPTH_ATTACHMENT,
      GL.TEXTURE_2D,
      depth?.handle ?? null,
      0,
    );
    if (depth) gl.enable(GL.DEPTH_TEST);
    else gl.disable(GL.DEPTH_TEST);
    const size = this.attach(GL.DRAW_FRAMEBUFFER, GL.COLOR_ATTACHMENT0, colour);
    gl.viewport(0, 0, ...size);
    return size;
  }

  /** Copies one slice over the whole of another, with a bilinear filter. */
  stretch(from: Slice, to: Slice): void {
    this.gl.bindFramebuffer(GL.READ_FRAMEBUFFER, this.read);
    const size = this.attach(GL.READ_FRAMEBUFFER, GL.COLOR_ATTACHMENT0, from);
    this.gl.blitFramebuffer(0, 0, ...size, 0, 0, ...this.target(to), GL.COLOR_BUFFER_BIT, GL.LINEAR);
    this.gl.framebufferTexture2D(GL.READ_FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, null, 0);
  }

  /** Makes a program, with all that it reads, the one that draws. */
  use(name: string, bindings: Bindings): void {
    const { gl } = this;
    const program = this.programs.get(name);
    if (!program) throw new Error(`there is no program ${name}`);
    gl.useProgram(program.handle);
    program.blocks.forEach((block, point) => {
      const values = bindings[block];
      if (!(values instanceof Float32Array)) throw new Error(`${name} lacks the block ${block}`);
      gl.bindBufferBase(GL.UNIFORM_BUFFER, point, (this.uniformBuffers[point] ??= gl.createBuffer()));
      gl.bufferData(GL.UNIFORM_BUFFER, values, GL.STREAM_DRAW);
    });
    program.textures.forEach((sampler, unit) => {
      const texture = bindings[sampler];
      if (!texture || texture instanceof Float32Array)
        throw new Error(`${name} lacks the texture ${sampler}`);
      gl.activeTexture(GL.TEXTURE0 + unit);
      this.bind(texture);
    });
  }

  /** Runs a program over the whole target. */
  fill(name: string, bindings: Bindings): void {
    this.use(name, bindings);
    this.gl.drawArrays(GL.TRIANGLES, 0, 3);
  }

  /** Marks the end of a frame, for `isBusy`. */
  submit(): void {
    this.gl.deleteSync(this.fence);
    this.fence = this.gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.gl.flush();
  }

  isBusy(): boolean {
    return this.fence !== null && this.gl.getSyncParameter(this.fence, GL.SYNC_STATUS) !== GL.SIGNALED;
  }
}

/** A texture that is made anew whenever another size is asked for. */
export class Target {
  private texture: Texture | undefined;

  constructor(
    private readonly gpu: Gpu,
    private readonly format: GLenum,
    private readonly options: TextureOptions = {},
  ) {}

  get(size: Vec2): Texture {
    if (this.texture?.size[0] !== size[0] || this.texture.size[1] !== size[1]) {
      this.gpu.gl.deleteTexture(this.texture?.handle ?? null);
      this.texture = this.gpu.texture(this.format, size, this.options);
    }
    return this.texture;
  }
}

/** The float with an unsigned integer's bits, for a uniform block. A large one could make a NaN. */
export function bitsOf(integer: number): number {
  return new Float32Array(Uint32Array.of(integer).buffer)[0] ?? 0;
}
