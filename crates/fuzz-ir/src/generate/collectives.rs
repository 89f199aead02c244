//! Barriers, shared memory and the operations of warps.

use vicugna_ir::BinaryOp::*;
use vicugna_ir::{Address, Buffer, Collective, Expr, Location, Operand, Position, Scalar, Stmt};

use super::buffers::address;
use super::builder::integer;
use super::{Generator, Index, Tile, Together};

impl Generator {
    fn meet(&mut self, op: Collective, ty: Scalar, operands: &[Operand]) -> Operand {
        self.define(ty, Expr::Collective(op, operands.to_vec(), Location::default()))
    }

    fn barrier(&mut self) {
        self.meet(Collective::Barrier, Scalar::U32, &[]);
    }

    /// A statement in which the threads that are together meet.
    pub(super) fn collective(&mut self) {
        let result = match self.random.below(8) {
            0 if self.uses_warps => self.ballot(),
            5..8 if let Some(tile) = self.random.recent(&self.scope.tiles) => self.rewrite(tile),
            _ if self.scope.together == Together::Remaining => self.count(),
            1 | 2 if self.uses_warps => self.shuffle(),
            3 if self.uses_warps => self.exchange_in_warp(),
            0 | 4 => self.count(),
            1 | 5 => self.histogram(),
            2 => return self.barrier(),
            _ => self.exchange(),
        };
        self.scope.values.push(result);
        self.observe(result);
    }

    fn ballot(&mut self) -> Operand {
        let vote = self.condition();
        self.meet(Collective::Ballot, Scalar::U64, &[vote])
    }

    fn count(&mut self) -> Operand {
        let vote = self.condition();
        let count = self.meet(Collective::BarrierCount, Scalar::U32, &[vote]);
        let index = Index { operand: self.cast(count, Scalar::U64), most: self.thread_count() };
        self.scope.uniform.push(index);
        self.scope.indices.push(index);
        count
    }

    /// The first thread of the warp, and a lane of it that exists.
    fn warp_and_lane(&mut self) -> [Operand; 2] {
        let thread = self.thread_in_block().operand;
        let warp_size = self.position(Position::WarpSize);
        let own = self.divide(Rem, thread, warp_size);
        let first = self.binary(Sub, thread, own);
        let remaining = self.binary(Sub, self.thread_count().into(), first);
        let lanes = self.binary(Min, remaining, warp_size);
        let distance = self.small_index().operand;
        let wanted = match self.random.below(4) {
            0 => distance,
            1 => self.index(1).operand,
            2 => self.binary(Xor, own, distance),
            _ => self.binary(Add, own, distance),
        };
        if self.thread_count().is_multiple_of(self.warp_size) {
            return [first, self.divide(Rem, wanted, warp_size)];
        }
        let exists = self.binary(Lt, wanted, lanes);
        [first, self.select(exists, wanted, own)]
    }

    fn shuffle(&mut self) -> Operand {
        let ty = self.number_type();
        let value = self.number(ty, 1);
        let [_, lane] = self.warp_and_lane();
        let lane = self.cast(lane, Scalar::U32);
        self.meet(Collective::Shuffle, ty, &[value, lane])
    }

    /// A shared array with a number for each thread.
    fn new_tile(&mut self, ty: Scalar) -> Tile {
        let len = self.thread_count();
        if self.grid.shared_bytes == 0 && self.random.one_in(4) {
            self.grid.shared_bytes = len * ty.bytes();
            let bytes = self.position(Position::DynamicSharedBytes);
            let len_operand = self.binary(Div, bytes, ty.bytes().into());
            return Tile { buffer: Buffer::DynamicShared, ty, len, len_operand };
        }
        let buffer = Buffer::Shared(self.module.shared.len());
        self.module.shared.push(len * ty.bytes());
        Tile { buffer, ty, len, len_operand: len.into() }
    }

    fn in_tile(&mut self, tile: Tile, index: Operand) -> Address {
        self.check_index(index, tile.len_operand);
        address(tile.buffer, self.binary(Mul, index, tile.ty.bytes().into()))
    }

    fn somewhere_in(&mut self, tile: Tile) -> Address {
        let index = self.index(2);
        let excess = usize::from(self.takes_risk());
        let index = self.below(index, tile.len + excess);
        self.in_tile(tile, index.operand)
    }

    pub(super) fn read_tile(&mut self, tile: Tile) -> Operand {
        let address = self.somewhere_in(tile);
        self.define(tile.ty, Expr::Read(address))
    }

    /// Has each thread write its own number of a new tile, between two barriers.
    fn fill_tile(&mut self, value: Operand, barrier: Collective) -> Tile {
        let tile = self.new_tile(self.type_of(value));
        // Other threads may still be reading what the last round wrote.
        if self.scope.loops > 0 {
            self.meet(barrier, Scalar::U32, &[]);
        }
        self.write_own(tile, value);
        self.meet(barrier, Scalar::U32, &[]);
        tile
    }

    fn write_own(&mut self, tile: Tile, value: Operand) {
        let thread = self.thread_in_block();
        let address = self.in_tile(tile, thread.operand);
        self.out.push(Stmt::Write(address, value));
    }

    fn exchange(&mut self) -> Operand {
        let ty = self.number_type();
        let value = self.number(ty, 2);
        let tile = self.fill_tile(value, Collective::Barrier);
        self.scope.tiles.push(tile);
        self.read_tile(tile)
    }

    /// Has each thread that is left replace its own number of a tile.
    fn rewrite(&mut self, tile: Tile) -> Operand {
        let value = self.term(tile.ty);
        self.barrier();
        self.write_own(tile, value);
        self.barrier();
        self.read_tile(tile)
    }

    fn exchange_in_warp(&mut self) -> Operand {
        let ty = self.number_type();
        let value = self.number(ty, 2);
        let tile = self.fill_tile(value, Collective::WarpBarrier);
        let [first, lane] = self.warp_and_lane();
        let index = self.binary(Add, first, lane);
        let address = self.in_tile(tile, index);
        self.define(ty, Expr::Read(address))
    }

    fn histogram(&mut self) -> Operand {
        let (op, ty) = self.commuting_update();
        let tile = self.fill_tile(integer(ty, 100), Collective::Barrier);
        let condition = self.condition();
        self.when(condition, |this| {
            let term = this.term(ty);
            let address = this.somewhere_in(tile);
            this.define(ty, Expr::Atomic(op, address, vec![term]));
        });
        self.barrier();
        self.scope.tiles.push(tile);
        self.read_tile(tile)
    }
}
