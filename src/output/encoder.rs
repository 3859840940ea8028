//! Turns any table into a file. Threads encode packets side by side, and one writer joins them.

use std::io::Write;

use super::compress::{Compression, Packet, PacketWriter};
use super::rows::{Guard, RowWriter};
use super::table::Table;
use crate::error::Error;
use crate::format::Format;

pub(crate) struct Encoder {
    rows: RowWriter,
    compression: Compression,
}

impl Encoder {
    pub fn new<Row>(
        table: &impl Table<Row>,
        format: Format,
        compression: Compression,
        guard: Guard,
    ) -> Self {
        Self { rows: RowWriter::new(format, table, guard), compression }
    }

    /// Fills `packet`, and tells `after_row` its size after each row.
    #[inline]
    pub fn encode<Row>(
        &self,
        table: &impl Table<Row>,
        rows: impl Iterator<Item = Row> + Clone,
        packet: &mut Packet,
        mut after_row: impl FnMut(usize),
    ) {
        for row in rows {
            packet.guarded += self.rows.write(table, &row, &mut packet.bytes);
            after_row(packet.bytes.len());
        }
    }

    pub fn seal(&self, packet: &mut Packet) {
        packet.seal(self.compression);
    }

    /// Starts `packet` with what a file of this table starts with.
    pub fn encode_header<Row>(&self, table: &impl Table<Row>, packet: &mut Packet) {
        self.rows.write_header(table, packet);
    }

    pub fn writer<'a>(&self, out: impl Write + Send + 'a) -> FileWriter<'a> {
        FileWriter(PacketWriter::new(out, self.compression))
    }
}

pub(crate) struct FileWriter<'a>(PacketWriter<'a>);

impl FileWriter<'_> {
    /// Writes a sealed packet, and leaves it empty.
    pub fn write(&mut self, packet: &mut Packet) -> Result<(), Error> {
        self.0.write(packet).map_err(Error::Write)
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.0.flush().map_err(Error::Write)
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        self.0.finish().map_err(Error::Write)
    }
}
