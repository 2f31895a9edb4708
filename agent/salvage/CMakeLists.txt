redtag_folder(salvage USES station)
