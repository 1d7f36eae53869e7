from kyuuri_scripts.main import main

main(prog_name="kyuuri")
