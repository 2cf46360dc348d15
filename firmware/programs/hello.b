Prints a greeting

One loop of ten rounds fills four cells with 70 100 40 and 10
++++++++++ [ >+++++++ >++++++++++ >++++ >+ <<<<- ]

>++.                    H
>+.+++++++..+++.        ello
>++++.------------.     a comma and a space
<+++++.                 t
-------------------.    a
+++++++++++++++.        p
-----------.            e
>+.                     an exclamation mark
>.                      a line feed
