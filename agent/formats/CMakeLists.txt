redtag_folder(formats USES platform)
