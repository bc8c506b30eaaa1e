//! Any text is refused, or gives a route that reads back and that the referee can judge.
#![no_main]

use sternhalma_core::{Position, Route};

const CROWD: &str = "1/2/ORR/4/O1P1P2O1OOP1/1GBBB2G2RP/2OBG1YBR1R/4O3GP/BGO6/Y1Y4B1R/1YPYY1G1YP1/\
                     P1RRR1OPYGR1/1Y1Y2B1G1GG1/1BOP/2B/2/1 P";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(route) = text.parse::<Route>() else { return };
    assert_eq!(route.to_string().parse().as_ref(), Ok(&route));
    for rules in ["", "finish_chains,long_jumps,no_foreign_stops,target_lock"] {
        let position: Position = format!("{CROWD} {rules}").parse().unwrap();
        if position.check(&route).is_ok() {
            assert!(position.moves().contains(route.to_move()));
        }
    }
});
