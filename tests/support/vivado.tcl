# Stand-ins for Vivado's commands, so that tclsh can run build.tcl. The argument is the slack in ns.
# This checks the script's own logic, not what Vivado makes of it.
foreach command {read_verilog read_xdc} { proc $command {name} { close [open $name] } }
foreach command {synth_design opt_design place_design route_design report_timing_summary} {
    proc $command {args} {}
}
proc report_utilization {args} {
    return "| Slice LUTs     |  900 |     0 |          0 |     20800 |  4.33 |
| Block RAM Tile | 28.5 |     0 |          0 |        50 | 57.00 |"
}
proc get_timing_paths {kind args} { return $kind }
proc get_property {name kind} { expr {$kind eq "-setup" ? [lindex $::argv 0] : 0.1} }
proc write_bitstream {flag name} { file copy -force build.tcl $name }
source build.tcl
