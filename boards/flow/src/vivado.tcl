
# Run it with: vivado -mode batch -source build.tcl
read_verilog bfsim_system.v
read_verilog bfsim_top.v
read_xdc bfsim_top.xdc
synth_design -top bfsim_top -part $part
opt_design
place_design
route_design
report_utilization -file utilization.txt
report_timing_summary -file timing.txt

# The area and the timing, in the words of nextpnr.
set report [report_utilization -return_string]
foreach {name row} {SLICE_LUT {Slice LUTs} BLOCK_RAM_TILE {Block RAM Tile}} {
    # The columns are used, fixed, perhaps prohibited, available and per cent.
    if {[regexp -line "^\\| $row\\*? +\\| +(\[0-9.\]+) .*\\| +(\[0-9\]+) \\|\[^|\]+\\|$" $report -> used all]} {
        puts "Info: $name: [expr {int(ceil($used))}]/ $all"
    }
}
set setup [get_property SLACK [get_timing_paths -setup -max_paths 1]]
set hold [get_property SLACK [get_timing_paths -hold -max_paths 1]]
puts [format "Info: Max frequency for clock 'clock': %.2f MHz" [expr {1000 / (1000.0 / $clock_mhz - $setup)}]]
if {$setup < 0 || $hold < 0} {
    puts "ERROR: timing is not met; see timing.txt"
    exit 1
}
write_bitstream -force bfsim_top.bit
