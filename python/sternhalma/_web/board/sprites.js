// The gradients and shapes that boards and marbles are drawn with.

import { svg } from "./elements.js";

const DEFINITIONS = `
  <radialGradient id="wood" r=".62">
    <stop class="wood-light" />
    <stop class="wood-dark" offset="1" />
  </radialGradient>
  <radialGradient id="hollow">
    <stop class="hollow-floor" offset=".35" />
    <stop class="hollow-wall" offset="1" />
  </radialGradient>
  <radialGradient id="gloss" cx=".36" cy=".28" r=".8">
    <stop stop-color="#fff" stop-opacity=".5" />
    <stop offset=".42" stop-color="#fff" stop-opacity="0" />
    <stop offset=".55" stop-opacity="0" />
    <stop offset="1" stop-opacity=".42" />
  </radialGradient>
  <radialGradient id="shade">
    <stop offset=".6" stop-color="#2a1604" stop-opacity=".5" />
    <stop offset="1" stop-color="#2a1604" stop-opacity="0" />
  </radialGradient>
  <pattern id="grain" width="120" height="700" y="-350" patternUnits="userSpaceOnUse">
    <path d="M8 0c9 180-6 420 0 700M21 0c12 230-9 380 0 700M29 0c10 250-6 400 0 700M55 0c-14 200 12 460 0 700M64 0c-10 220 14 440 0 700M88 0c8 160-12 480 0 700M108 0c-7 260 8 420 0 700" fill="none" stroke="#5c3510" stroke-opacity=".09" stroke-width="1.6" />
  </pattern>
  <g id="ball">
    <circle r="16" fill="currentColor" />
    <circle r="15.7" fill="url(#gloss)" stroke="#2b2620" stroke-opacity=".5" stroke-width=".8" />
    <ellipse cy="-11.6" rx="4.4" ry="1.9" fill="#fff" opacity=".6" transform="rotate(-32)" />
  </g>
  <path id="mark-red" d="M0 6.4C-10.5-.8-4.6-9.2 0-3.6 4.6-9.2 10.5-.8 0 6.4Z" />
  <path id="mark-yellow" d="M0-7.6 2.1-2.7 7.3-2.3 3.4 1.2 4.5 6.3 0 3.6-4.5 6.3-3.4 1.2-7.3-2.3-2.1-2.7Z" />
  <path id="mark-green" d="M0-7 6.6 4.6H-6.6Z" />
  <path id="mark-blue" d="M0-7.4 5.6 0 0 7.4-5.6 0Z" />
  <path id="mark-purple" d="M-2-6.5H2V-2H6.5V2H2V6.5H-2V2H-6.5V-2H-2Z" />
  <path id="mark-orange" d="M-5.2-5.2H5.2V5.2H-5.2ZM-2.3-2.3V2.3H2.3V-2.3Z" />
`;

/** Each document or shadow root that draws marbles needs these once. */
export const sprites = () => Object.assign(svg("defs"), { innerHTML: DEFINITIONS });

/** A marble at the origin. Its mark tells it apart without its hue. */
export function marble(color) {
  const parts = [svg("use", { href: "#ball" }), svg("use", { href: `#mark-${color}` })];
  return svg("g", { class: `marble ${color}` }, ...parts);
}
