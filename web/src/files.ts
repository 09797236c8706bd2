// The page's data, which is either inside it or in files beside it.

import { CUT_OFF, Failure } from "./failure";
import { FORMAT, type Manifest } from "./manifest";

export interface Files {
  manifest: Manifest;
  read(name: string): Promise<Blob>;
}

/** The text of one of the page's elements. */
export function embedded(id: string): string {
  const text = document.getElementById(id)?.textContent;
  if (!text || !document.getElementById("end")) throw new Failure(CUT_OFF);
  return text;
}

export function parsed<T>(json: string): T {
  try {
    return JSON.parse(json) as T;
  } catch {
    throw new Failure(CUT_OFF);
  }
}

function readEmbedded(name: string): Promise<Blob> {
  const letters = atob(embedded(name));
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return Promise.resolve(new Blob([bytes]));
}

async function download(name: string, cache: RequestCache = "default"): Promise<Blob> {
  if (location.protocol === "file:") {
    throw new Failure(
      "This page is meant for a web server. To open it from a disk, publish it as one .html file.",
    );
  }
  try {
    const response = await fetch(name, { cache });
    if (response.ok) return await response.blob();
  } catch {
    // The message below suits a broken connection too.
  }
  throw new Failure(
    `A part of this page, ${name}, could not be loaded. Please check the connection, and reload.`,
  );
}

export async function openFiles(): Promise<Files> {
  const isOneFile = document.getElementById("manifest") !== null || !document.getElementById("end");
  const json = isOneFile ? embedded("manifest") : await (await download("manifest.json", "no-cache")).text();
  const manifest = parsed<Manifest>(json);
  if (manifest.format !== FORMAT) throw new Failure("This page's data is of a newer format than its viewer.");
  async function read(name: string): Promise<Blob> {
    const blob = await (isOneFile ? readEmbedded(name) : download(name));
    // A browser would decode half a JPEG without a word.
    if (blob.size !== manifest.files[name]) throw new Failure(CUT_OFF);
    return blob;
  }
  return { manifest, read };
}
