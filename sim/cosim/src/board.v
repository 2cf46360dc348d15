// Puts a UART on the pins of the module `board`, for `VerilogBoard`. For each byte's time it reads
// "SENDS BYTE", and then writes "b RECEIVED BYTE ACTIVE".
module harness (input wire clock);
    localparam STDIN = 32'h8000_0000;
    localparam STDOUT = 32'h8000_0001;
    localparam CLOCKS_PER_BIT = @CLOCKS_PER_BIT@;

    reg rx = 1;
    wire tx, active;
    board board (.clock(clock), .rx(rx), .tx(tx), .active(active));

    reg [9:0] levels = 10'h3ff;
    reg [7:0] sends = 0, to_send = 0, shift = 0, byte_received = 0;
    reg received = 0, was_active = 1;
    integer sent_clocks = 0, heard_clocks = -1;

    always @(negedge clock) begin
        if (heard_clocks >= 0) heard_clocks = heard_clocks + 1;
        else if (tx === 0) heard_clocks = 0;
        if (heard_clocks == 9 * CLOCKS_PER_BIT + CLOCKS_PER_BIT / 2) begin
            received = 1;
            byte_received = shift;
            heard_clocks = -1;
        end else if (heard_clocks % CLOCKS_PER_BIT == CLOCKS_PER_BIT / 2) shift = {tx, shift[7:1]};
        was_active = was_active || active;

        if (sent_clocks == 10 * CLOCKS_PER_BIT) begin
            $fdisplay(STDOUT, "b %h %h %h", received, byte_received, was_active);
            $fflush(STDOUT);
            if ($fscanf(STDIN, "%h %h", sends, to_send) != 2) $finish;
            levels = sends != 0 ? {1'b1, to_send, 1'b0} : 10'h3ff;
            received = 0;
            was_active = 0;
            sent_clocks = 0;
        end
        rx <= levels[sent_clocks / CLOCKS_PER_BIT];
        sent_clocks = sent_clocks + 1;
    end
endmodule
