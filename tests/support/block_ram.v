// One port of an ECP5 or Gowin block RAM, for which Yosys has no model.
// ON_WRITE is what a write does to the output: 0 nothing, 1 the new word, 2 the old word.
module block_ram #(parameter WIDTH = 1, ON_WRITE = 0) (
    input wire clock, enable, write, reset,
    input wire [13:0] address,
    input wire [WIDTH-1:0] write_data,
    output reg [WIDTH-1:0] read_data
);
    // The address counts bits, without parity. In a wide word its lowest bits enable the bytes.
    localparam SHIFT = $clog2(WIDTH + 1) - 1;
    localparam BYTE = WIDTH % 9 == 0 ? 9 : 8;
    reg [WIDTH-1:0] words [0:(16384 >> SHIFT) - 1];
    wire [WIDTH-1:0] old = words[address >> SHIFT];
    wire [WIDTH-1:0] written;
    genvar i;
    for (i = 0; i < WIDTH; i = i + 1)
        assign written[i] = WIDTH < 16 || address[i / BYTE] ? write_data[i] : old[i];
    always @(posedge clock) if (enable) begin
        if (write) words[address >> SHIFT] <= written;
        if (reset) read_data <= 0;
        else if (!write || ON_WRITE == 2) read_data <= old;
        else if (ON_WRITE == 1) read_data <= written;
    end
endmodule
