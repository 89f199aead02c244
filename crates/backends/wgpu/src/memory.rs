//! Buffers, by address.
//!
//! Host memory is a buffer that wgpu's lower layer keeps mapped, so the device copies to it and from
//! it directly. Device memory has addresses that no pointer has.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use vicugna_runtime::{Error, Space, lock};
use wgpu::hal::{self, Device as _};
use wgpu::{Buffer, BufferDescriptor, BufferUsages, BufferUses};

use crate::link::Link;

/// With every size a multiple of this, buffers that share a block of memory are aligned.
pub const GRAIN: u64 = 256;
/// What the runtime asks of an address.
const ALIGNMENT: u64 = 64;

static BUFFERS: Mutex<BTreeMap<u64, Entry>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
struct Entry {
    buffer: Buffer,
    space: Space,
    bytes: u64,
    device: usize,
}

/// A buffer from some offset on.
#[derive(Clone)]
pub struct Span {
    pub buffer: Buffer,
    pub offset: u64,
    /// Up to the end that was asked for, in whole vectors of 16 bytes, which a shader's array may hold.
    pub bytes: u64,
    pub space: Space,
}

impl Span {
    pub fn whole(buffer: Buffer) -> Self {
        Self { offset: 0, bytes: buffer.size(), space: Space::Device, buffer }
    }

    pub fn skip(&self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, bytes: self.bytes - bytes, ..self.clone() }
    }
}

/// Calls a function that is generic over the API of wgpu's lower layer.
macro_rules! for_api {
    ($link:expr, $function:ident($($argument:expr),*)) => {
        match $link.adapter.get_info().backend {
            #[cfg(not(target_vendor = "apple"))]
            wgpu::Backend::Vulkan => $function::<hal::api::Vulkan>($($argument),*),
            #[cfg(target_vendor = "apple")]
            wgpu::Backend::Metal => $function::<hal::api::Metal>($($argument),*),
            #[cfg(windows)]
            wgpu::Backend::Dx12 => $function::<hal::api::Dx12>($($argument),*),
            _ => None,
        }
    };
}

fn descriptor(size: u64, more: BufferUsages) -> BufferDescriptor<'static> {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST | more;
    BufferDescriptor {
        label: None,
        size: size.next_multiple_of(GRAIN),
        usage,
        mapped_at_creation: false,
    }
}

/// A buffer of zeros on the device, which has no address.
pub fn scratch(link: &Link, bytes: u64) -> Result<Span, Error> {
    let buffer =
        link.scoped(|| link.device.create_buffer(&descriptor(bytes, BufferUsages::empty())));
    buffer.map(Span::whole).map_err(|_| Space::Device.out_of_memory(bytes.into()))
}

fn map<A: hal::Api>(link: &Link, bytes: u64) -> Option<Result<(Buffer, u64), Error>> {
    let descriptor = descriptor(bytes, BufferUsages::MAP_READ | BufferUsages::QUERY_RESOLVE);
    let usage = BufferUses::MAP_READ
        | BufferUses::COPY_SRC
        | BufferUses::COPY_DST
        | BufferUses::STORAGE_READ_ONLY
        | BufferUses::STORAGE_READ_WRITE
        | BufferUses::QUERY_RESOLVE;
    let size = descriptor.size;
    let request = hal::BufferDescriptor {
        label: None,
        size,
        usage,
        memory_flags: hal::MemoryFlags::PREFER_COHERENT,
    };
    // SAFETY: the size is within the device's limit, and the two descriptors agree. The memory is
    // initialised before wgpu takes it. `unmap` ends the mapping.
    unsafe {
        let device = link.device.as_hal::<A>()?;
        let Ok((buffer, _)) = device.create_buffer(&request) else {
            return Some(Err(Space::Host.out_of_memory(bytes.into())));
        };
        let mapping = device.map_buffer(&buffer, 0..size).ok();
        let address = mapping.as_ref().filter(|mapping| mapping.is_coherent);
        let address = address.map(|mapping| mapping.ptr.expose_provenance().get() as u64);
        let Some(address) = address.filter(|address| address.is_multiple_of(ALIGNMENT)) else {
            mapping.inspect(|_| device.unmap_buffer(&buffer));
            device.destroy_buffer(buffer);
            return None;
        };
        std::ptr::with_exposed_provenance_mut::<u8>(address as usize).write_bytes(0, size as usize);
        Some(Ok((link.device.create_buffer_from_hal::<A>(buffer, &descriptor), address)))
    }
}

fn unmap<A: hal::Api>(link: &Link, buffer: &Buffer) -> Option<()> {
    // SAFETY: `map` made the buffer, and its address has been given up.
    unsafe { link.device.as_hal::<A>()?.unmap_buffer(&*buffer.as_hal::<A>()?) };
    Some(())
}

pub fn allocate(link: &Link, space: Space, bytes: usize) -> Result<u64, Error> {
    static NEXT_ON_DEVICE: AtomicU64 = AtomicU64::new(1 << 63);
    let asked = bytes;
    let bytes = (asked as u64).next_multiple_of(16);
    let size = bytes.next_multiple_of(GRAIN);
    let limit = link.limits.max_buffer_size;
    if size > limit {
        return Err(if asked > link.memory() {
            space.out_of_memory(asked as u128)
        } else {
            let what = format!("a buffer of {asked} bytes");
            link.lacks(None, what, format!("buffers of more than {limit} bytes"))
        });
    }
    let (buffer, address) = match space {
        Space::Host => for_api!(link, map(link, bytes)).unwrap_or_else(|| {
            Err(link.lacks(None, "a host buffer", "aligned, coherent memory"))
        })?,
        Space::Device => {
            (scratch(link, bytes)?.buffer, NEXT_ON_DEVICE.fetch_add(size, Ordering::Relaxed))
        }
    };
    lock(&BUFFERS).insert(address, Entry { buffer, space, bytes, device: link.index });
    Ok(address)
}

pub fn free(link: &Link, address: u64) {
    let Some(Entry { buffer, space, .. }) = lock(&BUFFERS).remove(&address) else { return };
    if space == Space::Host {
        for_api!(link, unmap(link, &buffer));
    }
}

/// The memory at an address. An empty collection has none.
pub fn find(link: &Link, address: u64) -> Result<Option<Span>, Error> {
    let before = lock(&BUFFERS)
        .range(..=address)
        .next_back()
        .map(|(start, entry)| (address - start, entry.clone()));
    let Some((offset, entry)) = before.filter(|(offset, entry)| *offset < entry.bytes) else {
        return Ok(None);
    };
    if entry.device != link.index {
        return Err(Error::WrongDevice { buffer: entry.device, queue: link.index });
    }
    Ok(Some(Span { buffer: entry.buffer, offset, bytes: entry.bytes - offset, space: entry.space }))
}

/// The bytes of device memory that this process holds.
pub fn in_use(link: &Link) -> usize {
    let is_own = |entry: &&Entry| entry.device == link.index && entry.space == Space::Device;
    lock(&BUFFERS).values().filter(is_own).map(|entry| entry.bytes as usize).sum()
}
