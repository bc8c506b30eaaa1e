//! The weights behind `sternhalma.Network`, and agents, which may carry some.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::intern;
use pyo3::prelude::*;
use sternhalma_engine::{Agent, UserNetwork};

use crate::arrays::Array;
use crate::convert::{PyRules, from_python};
use crate::errors::{Raise, SetupError};

#[pyclass(module = "sternhalma._native", frozen)]
pub struct NativeNetwork(pub UserNetwork);

#[pymethods]
impl NativeNetwork {
    /// Without `weights`, it is the network that ships.
    #[new]
    fn new(
        rules: PyRules,
        players: usize,
        weights: Option<PyReadonlyArray1<i16>>,
    ) -> PyResult<Self> {
        let Some(weights) = weights else {
            return Ok(NativeNetwork(UserNetwork::shipped(rules.0, players)));
        };
        let weights = weights.as_slice()?.try_into();
        let weights = weights.map_err(|_| SetupError::new_err("the weights have another shape"))?;
        Ok(NativeNetwork(UserNetwork::new(rules.0, players, weights)))
    }

    fn weights<'py>(&self, py: Python<'py>) -> Array<'py, i16> {
        PyArray1::from_vec(py, self.0.weights())
    }
}

/// An agent's text, or a `NetworkAgent`, whose `native` is the text and the network apart.
pub struct PyAgent(pub Agent);

from_python!(PyAgent, |value| {
    let agent = match value.getattr_opt(intern!(value.py(), "native"))? {
        None => value.extract::<String>()?.parse(),
        Some(parts) => {
            let (text, network): (String, Bound<'_, NativeNetwork>) = parts.extract()?;
            text.parse().and_then(|agent: Agent| agent.with_network(network.get().0.clone()))
        }
    };
    agent.map(PyAgent).map_err(Raise::raise)
});

impl PyAgent {
    pub fn all(agents: Vec<PyAgent>) -> Vec<Agent> {
        agents.into_iter().map(|agent| agent.0).collect()
    }
}
