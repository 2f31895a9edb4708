redtag_folder(operations USES station formats interlock)
