redtag_folder(interlock USES station loop)
