//! Writes the straight-line code of the bit-sliced kernel, from the geometry of the star.
//!
//! In that code, a plane is a register with a bit for each of many positions, and a hole is the
//! index of its plane. `src/movegen/sliced/generated.rs` says what each function does.

#[path = "../src/board/grid.rs"]
mod grid;
mod order;
mod passes;
mod star;

use std::path::Path;
use std::{env, fs};

use passes::{Passes, factor};
use star::Star;

const FACTORED: &str = "closed: &Class<P>, filled: &[P; FILLED], reached: &mut Class<P>";
const SOURCE: &str = "hole: usize, lanes: P, steps: &mut [P; 6]";
const COUNTING: &str = "zero: P, ones: &[P; 6], count: &mut [P; 10]";

fn main() {
    let star = Star::new();
    let (mut code, mut most_slots) = (String::new(), 0);
    // The other two small classes are class 1 of a turned board, and share its code.
    for (class, size) in [(0, "large"), (1, "small")] {
        let (graph, mut edges) = star.jumps(class);
        let order = order::best(&graph);
        let first = *graph.keys().next().expect("a class has holes");
        let (factoring, slots) = factor(&order, first, &mut edges);
        most_slots = most_slots.max(slots);
        let passes = Passes { order: &order, edges: &edges, first };
        let arm = |&hole: &usize| {
            format!("{} => {{\n{}{}}}\n", hole - first, passes.forward_from(hole), star.steps(hole))
        };
        let arms =
            format!("match hole {{\n{}_ => {{}}\n}}", String::from_iter(graph.keys().map(arm)));
        for (name, parameters, body) in [
            ("find_jumpers", "pieces: &Class<P>, jumpers: &mut Class<P>", star.jumpers(class)),
            ("factor", "closed: &Class<P>, filled: &mut [P; FILLED]", factoring),
            ("forward", &format!("{FACTORED}, sources: &Class<P>"), passes.forward()),
            ("forward_from", &format!("{FACTORED}, {SOURCE}"), arms),
            ("back", FACTORED, passes.keep_back()),
            ("count_back", &format!("{FACTORED}, {COUNTING}"), passes.count_back()),
        ] {
            let parameters = format!("taken: View<P>, {parameters}");
            code += &function(&format!("{name}_{size}"), &parameters, &body);
        }
    }
    let parameters =
        "zero: P, origins: &Planes<P>, directions: [P; 6], destinations: &mut Planes<P>";
    code += &function("add_destinations", parameters, &star.destinations());
    let parameters =
        "[low, high]: &[[P; 16]; 2], fill: impl Fn(usize) -> P, planes: &mut Planes<P>";
    code += &function("decode_holes", parameters, &star.decoded());
    code += &format!("pub const FILLED: usize = {most_slots};\n");
    code += &format!("pub const CODES: [u8; 121] = {:?};\n", star.codes());

    let folder = env::var_os("OUT_DIR").expect("Cargo names a folder");
    fs::write(Path::new(&folder).join("sliced.rs"), code).expect("the folder is writable");
    println!("cargo::rerun-if-changed=build\ncargo::rerun-if-changed=src/board/grid.rs");
}

fn function(name: &str, parameters: &str, body: &str) -> String {
    format!("#[inline(always)]\npub fn {name}<P: Bits>({parameters}) {{\n{body}}}\n")
}
