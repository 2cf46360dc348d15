Reads one line and prints it backwards

Each byte is kept less ten so that a line feed reads as zero
A cell is preset to ten so that end of input does too

>++++++++++,----------
[ >++++++++++,---------- ]
<[ ++++++++++. < ]
++++++++++.
