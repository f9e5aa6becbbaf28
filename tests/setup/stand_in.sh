#!/bin/sh
# Stands in for the program that it is linked as. Notes each call in ~/NAME.calls, prints the line in ~/NAME.says,
# fails if ~/NAME.refuses holds one of its arguments, and otherwise runs the script ~/NAME.does.
name=$HOME/${0##*/}
echo "$*" >>"$name.calls"
if [ -f "$name.says" ]; then
    read -r line <"$name.says"
    echo "$line"
fi
if [ -f "$name.refuses" ]; then
    read -r word <"$name.refuses"
    case " $* " in *" $word "*) exit 1 ;; esac
fi
if [ -f "$name.does" ]; then
    /bin/sh "$name.does" "$@"
fi
