redtag_folder(intake USES station formats loop)
