from faceprior_gui.app import main

main(prog_name="faceprior-gui")
