from pipecrawl.cli import main

main()
