Draws a triangle of stars

Cells: rows left | width | counter | spare | a star | a line feed

>>>++++++[ >+++++++ >++ <<- ] >>-- <<<<<
++++++++++++
[
    >+ [ >+ >+ <<- ] >>[ <<+ >>- ]      one wider; copy the width to the counter
    <[ >>. <<- ]                        that many stars
    >>>. <<<<<-
]
