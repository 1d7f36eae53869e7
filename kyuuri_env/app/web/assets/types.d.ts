// As in messages.py.

export type Request = { type: string; [key: string]: unknown };
export type Screen = { html: string; ms?: number; spoken?: string };
export type Update = {
  type: "screens";
  screens: Screen[];
  pictures: Record<string, string>;
  place: Request | null;
  seconds: number | null;
  pauses: boolean;
};
export type Message = Update | { type: "notice"; text: string; final: boolean } | { type: "beat" };
