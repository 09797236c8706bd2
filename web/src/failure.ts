/** Something that the visitor is told in these very words. */
export class Failure extends Error {}

export const CUT_OFF = "This page is cut off or damaged. Please download it again, or ask for a new copy.";
