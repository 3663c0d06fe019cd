"""The frame around the pages: rail, top bar, settings, status bar, menus and dialogs."""
