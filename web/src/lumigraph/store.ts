// A lumigraph on the GPU, and how it gets there: the photos around the eye first.

import { unlikeness, within } from "../camera";
import type { Files } from "../files";
import { GL, type Gpu, type Texture } from "../gpu";
import { type Lumigraph, photosOf, type PhotoView } from "../manifest";
import { leastBy, type Pose, type Vec2 } from "../vectors";
import { decodeMaps, decodePhoto, decodeProxy } from "./decode";

/** How many photos are on their way at once. */
const AT_ONCE = 3;

/** A photo that has arrived. */
export interface Resident {
  view: PhotoView;
  layer: number;
  /** False while it is only a preview. */
  hasMaps: boolean;
}

export class Store {
  readonly photos: Texture;
  readonly depthMaps: Texture;
  readonly usableTiles: Texture;
  readonly resident = new Map<PhotoView, Resident>();
  proxy: { vertices: WebGLVertexArrayObject; buffers: WebGLBuffer[]; corners: number } | undefined;
  private readonly views: PhotoView[];
  private readonly levels: number;
  private isReleased = false;

  /** The photos are halved if they have more pixels than `mostPixels`. */
  constructor(
    private readonly gpu: Gpu,
    readonly described: Lumigraph,
    mostPixels: number,
  ) {
    this.views = photosOf(described);
    const layers = this.views.length;
    const [width, height] = described.photo_size;
    const halvings = width * height * layers > mostPixels ? 1 : 0;
    const size: Vec2 = [Math.max(width >> halvings, 1), Math.max(height >> halvings, 1)];
    this.levels = 1 + Math.floor(Math.log2(Math.max(...size)));
    this.photos = gpu.texture(GL.SRGB8_ALPHA8, size, { layers, levels: this.levels, isFiltered: true });
    this.depthMaps = gpu.texture(GL.R16F, described.depth_size, { layers });
    this.usableTiles = gpu.texture(GL.R8, described.tile_counts, { layers, isFiltered: true });
  }

  /** How many times `load` reports an arrival. */
  get parts(): number {
    return this.views.length + 1 + this.views.filter((view) => view.photo.preview).length;
  }

  /** `eye` says where the visitor is now, in the scene. */
  async load(files: Files, eye: () => Pose, onArrival: () => void): Promise<void> {
    for (const view of this.views) {
      if (!view.photo.preview) continue;
      const [columns, rows] = this.described.tile_counts;
      this.upload(
        view,
        await decodePhoto(await files.read(view.photo.preview)),
        new Uint8Array(columns * rows).fill(255),
      );
      onArrival();
    }
    await this.loadProxy(files);
    onArrival();

    const waiting = new Set(this.views);
    const nearest = (): PhotoView | undefined => {
      const pose = within(this.described.placement, eye());
      return leastBy(waiting, (view) => unlikeness(view, pose));
    };
    const work = async (): Promise<void> => {
      for (let view = nearest(); view && !this.isReleased; view = nearest()) {
        waiting.delete(view);
        const [picture, maps] = await Promise.all([
          files.read(view.photo.image).then(decodePhoto),
          files.read(view.photo.maps).then((file) => decodeMaps(file, this.described)),
        ]);
        this.upload(view, picture, maps.usableTiles, maps.inverseDepths);
        onArrival();
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  private async loadProxy(files: Files): Promise<void> {
    const { positions, corners } = await decodeProxy(await files.read(this.described.proxy));
    if (this.isReleased) return;
    const { gl } = this.gpu;
    const vertices = gl.createVertexArray();
    gl.bindVertexArray(vertices);
    const bufferOf = (role: GLenum, values: ArrayBufferView): WebGLBuffer => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(role, buffer);
      gl.bufferData(role, values, GL.STATIC_DRAW);
      return buffer;
    };
    const buffers = [bufferOf(GL.ARRAY_BUFFER, positions), bufferOf(GL.ELEMENT_ARRAY_BUFFER, corners)];
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, GL.FLOAT, false, 0, 0);
    gl.bindVertexArray(null);
    this.proxy = { vertices, buffers, corners: corners.length };
  }

  private upload(
    view: PhotoView,
    picture: ImageBitmap,
    usableTiles: Uint8Array,
    inverseDepths?: Float32Array,
  ): void {
    if (this.isReleased) return picture.close();
    const { gpu } = this;
    const layer = this.views.indexOf(view);
    const writeLayer = (texture: Texture, type: GLenum, texels: ArrayBufferView): void =>
      gpu.gl.texSubImage3D(gpu.bind(texture), 0, 0, 0, layer, ...texture.size, 1, GL.RED, type, texels);
    writeLayer(this.usableTiles, GL.UNSIGNED_BYTE, usableTiles);
    if (inverseDepths) writeLayer(this.depthMaps, GL.FLOAT, inverseDepths);

    // `generateMipmap` would go through every layer of the array for each photo that arrives.
    const levels = 1 + Math.floor(Math.log2(Math.max(picture.width, picture.height)));
    const staging = gpu.texture(GL.SRGB8_ALPHA8, [picture.width, picture.height], {
      levels,
      isFiltered: true,
    });
    gpu.gl.texSubImage2D(GL.TEXTURE_2D, 0, 0, 0, GL.RGBA, GL.UNSIGNED_BYTE, picture);
    gpu.gl.generateMipmap(GL.TEXTURE_2D);
    for (let level = 0; level < this.levels; level++) {
      const alike = Math.max(level + levels - this.levels, 0);
      gpu.stretch({ texture: staging, level: alike }, { texture: this.photos, layer, level });
    }
    gpu.gl.deleteTexture(staging.handle);
    picture.close();
    this.resident.set(view, { view, layer, hasMaps: inverseDepths !== undefined });
  }

  /** Frees its memory, and stops its loading. */
  release(): void {
    const { gl } = this.gpu;
    this.isReleased = true;
    [this.photos, this.depthMaps, this.usableTiles].forEach((texture) => gl.deleteTexture(texture.handle));
    this.proxy?.buffers.forEach((buffer) => gl.deleteBuffer(buffer));
    gl.deleteVertexArray(this.proxy?.vertices ?? null);
  }
}
