// The board's look. Constructed sheets need no request, and pass a policy against inline styles.

function sheet(rules) {
  const made = new CSSStyleSheet();
  made.replaceSync(rules);
  return made;
}

/** The six colours, as classes. A page that draws marbles of its own adopts this too. */
export const palette = sheet(`
.red { --hue: var(--sternhalma-red, #d1352b); --mark: var(--sternhalma-red-mark, #fff); }
.yellow { --hue: var(--sternhalma-yellow, #f0c020); --mark: var(--sternhalma-yellow-mark, #2b2620); }
.green { --hue: var(--sternhalma-green, #238a4d); --mark: var(--sternhalma-green-mark, #fff); }
.blue { --hue: var(--sternhalma-blue, #2563c9); --mark: var(--sternhalma-blue-mark, #fff); }
.purple { --hue: var(--sternhalma-purple, #8347b5); --mark: var(--sternhalma-purple-mark, #fff); }
.orange { --hue: var(--sternhalma-orange, #f08a24); --mark: var(--sternhalma-orange-mark, #2b2620); }
.marble { color: var(--hue); fill: var(--mark); }
`);

/** Lengths inside the picture are the SVG's own units. */
export const style = sheet(`
:host {
  --wood-light: var(--sternhalma-wood-light, #dfb67c);
  --wood-dark: var(--sternhalma-wood-dark, #c08d50);
  --wood-edge: var(--sternhalma-wood-edge, #8a5c2c);
  --inlay: var(--sternhalma-inlay, #f5e7c6);
  --hollow-floor: var(--sternhalma-hole, #c3a571);
  --hollow-wall: var(--sternhalma-hole-edge, #8f7040);
  --engraving: var(--sternhalma-ink, #2b2620);

  position: relative;
  display: block;
  width: min(100%, 30rem);
}

:host([hidden]) { display: none; }

@media (prefers-color-scheme: dark) {
  :host {
    --wood-light: var(--sternhalma-wood-light, #85592f);
    --wood-dark: var(--sternhalma-wood-dark, #5e3c1e);
    --wood-edge: var(--sternhalma-wood-edge, #38220f);
    --inlay: var(--sternhalma-inlay, #dcc79d);
    --hollow-floor: var(--sternhalma-hole, #b0925f);
    --hollow-wall: var(--sternhalma-hole-edge, #7c5f33);
  }
}

.wood-light { stop-color: var(--wood-light); }
.wood-dark { stop-color: var(--wood-dark); }
.hollow-floor { stop-color: var(--hollow-floor); }
.hollow-wall { stop-color: var(--hollow-wall); }

svg {
  display: block;
  width: 100%;
  height: 100%;
  max-height: inherit;
  overflow: visible;
  user-select: none;
  -webkit-user-select: none;
  touch-action: manipulation;
  stroke-linecap: round;
  stroke-linejoin: round;
}

.turning { transform: rotate(var(--turn)); }
.upright { transform: rotate(calc(-1 * var(--turn))); }

.slab-shadow {
  fill: #2a1604;
  opacity: 0.1;
}

.slab-edge { fill: var(--wood-edge); }

.slab {
  fill: url("#wood");
  stroke: #fff4;
  stroke-width: 1.5;
}

.grain { fill: url("#grain"); }

.inlay-edge {
  stroke: var(--wood-edge);
  stroke-width: 47;
  opacity: 0.45;
}

.inlay {
  fill: var(--inlay);
  stroke: var(--inlay);
  stroke-width: 44;
}

.corner {
  fill: var(--hue);
  stroke: var(--hue);
  stroke-width: 35;
  opacity: 0.3;
}

.corner.unused {
  --hue: var(--hollow-wall);

  opacity: 0.13;
}

.lattice {
  fill: none;
  stroke: var(--hollow-wall);
  opacity: 0.28;
}

.hollow {
  fill: url("#hollow");
  stroke: #fff8;
  stroke-width: 1.2;
}

.goal {
  fill: #fff;
  opacity: 0.75;
  scale: 0.72;
}

.marble-shadow { fill: url("#shade"); }
.lifted .marble { transform: scale(1.16); }

.ghost {
  opacity: 0.8;
  pointer-events: none;
}

.route {
  fill: none;
  stroke: var(--hue);
  stroke-width: 3.5;
}

.route .casing {
  stroke: #fffcf6;
  stroke-width: 7;
  opacity: 0.85;
}

.route .landing {
  fill: #fffcf6;
  stroke-width: 2.5;
}

.route .end { stroke-width: 2.5; }
.route:is(.yellow, .orange) { stroke: color-mix(in srgb, var(--hue) 62%, var(--engraving)); }

/* The line begins at the edge of the picked marble. */
.preview path {
  stroke-dasharray: 9999;
  stroke-dashoffset: -23;
}

.trail { opacity: 0.9; }
svg:has(.lifted) .trail { opacity: 0.25; }

.trail .line {
  stroke-width: 4.2;
  stroke-dasharray: 0.1 7;
}

.trail .casing { display: none; }
.better .route { stroke: var(--engraving); }

.coordinates {
  font-size: 12.5px;
  font-weight: 700;
  fill: var(--engraving);
  stroke: var(--inlay);
  stroke-width: 3;
  text-anchor: middle;
  paint-order: stroke;
}

.branches {
  stroke-width: 2.2;
  opacity: 0.55;
}

.spot {
  fill: transparent;
  outline: none;
}

.spot:is(.movable, .destination) { cursor: pointer; }

.spot.destination {
  fill: color-mix(in srgb, var(--hue) 45%, #fff);
  stroke: color-mix(in srgb, var(--hue) 80%, var(--engraving));
  stroke-width: 3.6;
  transform: scale(0.6);
}

.spot.destination.aimed {
  fill: color-mix(in srgb, var(--hue) 75%, #fff);
  stroke-width: 2.6;
  transform: scale(0.85);
}

.spot.movable.aimed {
  stroke: #fff;
  stroke-width: 2.5;
}

.spot.movable[aria-pressed="true"] {
  stroke: var(--engraving);
  stroke-width: 2;
  transform: scale(1.14);
}

svg .spot:focus-visible {
  stroke: var(--engraving);
  stroke-width: 4.5;
}

@media (prefers-reduced-motion: no-preference) {
  .settled :is(.turning, .upright) {
    transition: transform 0.6s ease-in-out;
  }

  .piece .marble {
    transition: transform 0.12s ease-out;
  }
}

.positive { color: var(--sternhalma-positive, #00796b); }
.negative { color: var(--sternhalma-negative, #c2187a); }
.hole-value, .move-value circle { fill: currentcolor; }
.move-value path { fill: none; stroke: currentcolor; }

[part="caption"] {
  position: absolute;
  bottom: 0.25rem;
  left: 0.75rem;
  max-width: 28%;
  font-size: 0.8rem;
  opacity: 0.75;
  pointer-events: none;
}

[part="pass"] {
  position: absolute;
  right: 0.75rem;
  bottom: 0.5rem;
  padding: 0.5em 1em;
  font: inherit;
}
`);
