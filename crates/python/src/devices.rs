//! The choice of a call's device.

use std::sync::{Mutex, PoisonError};

use pyo3::PyResult;
use pyo3::exceptions::PyValueError;
use vicugna::{AnyDevice, BackendKind, Error};
use vicugna_dlpack::Place;

use crate::import::Offer;
use crate::to_exception;

/// The devices that are open, by backend and index. It is locked only while the interpreter is.
static OPEN: Mutex<Vec<(BackendKind, usize, AnyDevice)>> = Mutex::new(Vec::new());

fn open(kind: BackendKind, index: usize) -> Result<AnyDevice, Error> {
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((.., device)) = open.iter().find(|known| known.0 == kind && known.1 == index) {
        return Ok(device.clone());
    }
    let device = kind.device(index)?;
    open.push((kind, index, device.clone()));
    Ok(device)
}

/// The first of the arrays, and where it is. All others must be there too.
fn common_place(offers: &[Offer]) -> PyResult<Option<(&'static str, Place)>> {
    let mut places = offers.iter().filter_map(|offer| Some((offer.name, offer.place?)));
    let Some((first, place)) = places.next() else { return Ok(None) };
    match places.find(|(_, other)| *other != place) {
        Some((name, other)) => Err(PyValueError::new_err(format!(
            "`{name}` is on {other}, but `{first}` is on {place}; move them to one device"
        ))),
        None => Ok(Some((first, place))),
    }
}

/// A backend's name, and any index after a colon.
fn parse(backend: &str) -> PyResult<(&str, Option<usize>)> {
    let Some((name, index)) = backend.split_once(':') else { return Ok((backend, None)) };
    let index = index.parse().map_err(|_| {
        PyValueError::new_err(format!(
            "`backend` is {backend:?}; write one like \"cuda\" or \"cuda:1\""
        ))
    })?;
    Ok((name, Some(index)))
}

/// The device that `backend` names, or else the one that has the arrays.
pub fn choose(offers: &[Offer], backend: Option<&str>) -> PyResult<AnyDevice> {
    let gpu = match common_place(offers)? {
        Some((argument, Place::Cuda(index))) => Some((argument, "cuda", index)),
        Some((argument, Place::Hip(index))) => Some((argument, "hip", index)),
        Some((_, Place::Host)) | None => None,
    };
    let (name, index) = match (backend.map(parse).transpose()?, gpu) {
        (None, None) => ("rayon", 0),
        (Some((name, index)), None) => (name, index.unwrap_or(0)),
        (None | Some(("auto", None)), Some((_, name, index))) => (name, index),
        (Some((wanted, wanted_index)), Some((argument, name, index))) => {
            if !wanted.eq_ignore_ascii_case(name)
                || wanted_index.is_some_and(|wanted| wanted != index)
            {
                return Err(PyValueError::new_err(format!(
                    "`{argument}` is on {name}:{index}, but `backend` is {:?}; leave `backend` out, or move the arrays",
                    backend.unwrap_or_default()
                )));
            }
            (name, index)
        }
    };
    name.parse().and_then(|kind| open(kind, index)).map_err(|error| match error {
        Error::UnknownBackend { .. } | Error::NoSuchDevice { .. } => {
            PyValueError::new_err(format!("`backend`: {error}"))
        }
        other => to_exception(other),
    })
}
